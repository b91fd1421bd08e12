from xentail.translation import TranslationService


class TaggingTranslator:
    def supports(self, source, target):
        return source in ("es", "fr")

    def translate(self, sentences, source, target):
        return [f"{source}: {sentence}" for sentence in sentences]


def test_translate_uses_language_of_each_sentence_in_mixed_text():
    sentences = [
        "La tienda cierra los domingos y festivos.",
        "The shop is closed on Sundays and holidays.",
        "Le magasin est fermé le dimanche.",
        "Der Laden ist am Sonntag immer geschlossen.",
    ]
    service = TranslationService(TaggingTranslator(), cache=False)
    (translation,) = service.translate([" ".join(sentences)], "es")
    assert [(segment.text, segment.flags) for segment in translation.segments] == [
        (f"es: {sentences[0]}", ()),
        (sentences[1], ()),
        (f"fr: {sentences[2]}", ()),
        (sentences[3], ("untranslated",)),
    ]
