// For each mode, a list of [name, first text, second text].
export const EXAMPLES = {
  judge: [
    ["Spanish", "El gato duerme en el sofá desde el mediodía.", "An animal is asleep."],
    ["Italian figures", "The bridge is 1,250 metres long.", "Il ponte è lungo 1.520 metri."],
    ["Arabic", "افتتحت المدينة مكتبة جديدة بجانب النهر في العام الماضي.", "The city has a new library."],
    ["Japanese", "彼女は毎朝、電車で会社に通っています。", "She works in a bank."],
  ],
  check: [
    [
      "Spanish answer",
      "The Harbour Museum opened in 1998 in a former customs house. Its collection holds " +
        "4,200 maps and ship models. The museum is closed on Mondays. Entry is free for children.",
      "El museo abrió en 1998. Los niños no pagan entrada. La colección tiene 7.500 mapas y " +
        "maquetas de barcos. El restaurante del museo es famoso por su pescado.",
    ],
    [
      "Arabic answer",
      "The night train leaves the capital every evening. The journey takes nine hours. " +
        "Dogs are not allowed on board.",
      "يغادر القطار الليلي العاصمة كل مساء. يُسمح بالكلاب على متن القطار. صُنعت العربات في إيطاليا.",
    ],
  ],
  diff: [
    [
      "A manual in Spanish",
      "Charge the battery before you use the lamp. A full charge takes 3 hours.\n\n" +
        "Do not put the lamp in water. The warranty lasts two years.",
      "Cargue la batería antes de usar la lámpara. Una carga completa tarda 5 horas.\n\n" +
        "No meta la lámpara en el agua. El cable se vende por separado.",
    ],
  ],
};
