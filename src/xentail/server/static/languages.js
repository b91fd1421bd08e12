// Language names from the browser's CLDR data, and text direction.

const ENGLISH_NAMES = new Intl.DisplayNames("en", { type: "language", fallback: "none" });
const RTL_SCRIPTS = new Set(["Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm"]);
const RTL_LETTER = new RegExp(`[${[...RTL_SCRIPTS].map((name) => `\\p{sc=${name}}`).join("")}]`, "u");
const MAX_SAMPLE_LENGTH = 2000;
const ALPHABET = [..."abcdefghijklmnopqrstuvwxyz"];

/** The ISO 639-1 languages as {code, name, nativeName}, sorted by English name. */
export const LANGUAGES = ALPHABET.flatMap((first) => ALPHABET.map((second) => first + second))
  .filter((code) => ENGLISH_NAMES.of(code) && Intl.getCanonicalLocales(code)[0] === code)
  .map((code) => ({
    code,
    name: ENGLISH_NAMES.of(code),
    nativeName: new Intl.DisplayNames([code, "en"], { type: "language" }).of(code),
  }))
  .sort((left, right) => left.name.localeCompare(right.name));

const COLLATOR = new Intl.Collator("en", { sensitivity: "base" });

function parseLocale(tag) {
  try {
    return new Intl.Locale(tag.replaceAll("_", "-"));
  } catch {
    return null;
  }
}

/** Returns the code for an English name, native name or language tag, or null if it is unknown. */
export function findLanguageCode(value) {
  const isMatch = (name) => COLLATOR.compare(name, value.trim()) === 0;
  const match = LANGUAGES.find(({ name, nativeName }) => isMatch(name) || isMatch(nativeName));
  const code = match?.code ?? parseLocale(value.trim())?.language;
  return code && code.length <= 3 && ENGLISH_NAMES.of(code) ? code : null;
}

export const getLanguageName = (code) => (parseLocale(code) && ENGLISH_NAMES.of(code)) ?? code;

/**
 * Returns the `lang` and `dir` attributes for `text`. An empty `lang` means unknown.
 *
 * dir="auto" is not used, as it reads only the first letter, which may belong to a Latin name.
 */
export function getLanguageAttributes(text, code) {
  const words = text.slice(0, MAX_SAMPLE_LENGTH).match(/[\p{L}\p{M}]+/gu) ?? [];
  const rtlWordCount = words.filter((word) => RTL_LETTER.test(word)).length;
  const isRtlLanguage = RTL_SCRIPTS.has(parseLocale(code ?? "")?.maximize().script);
  const isRtl = rtlWordCount > 0 && (isRtlLanguage || 2 * rtlWordCount >= words.length);
  return { lang: code ?? "", dir: isRtl ? "rtl" : "ltr" };
}
