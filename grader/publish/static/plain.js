"use strict";
// Letters that Unicode does not take apart into a plain letter and an accent.
const BASE_LETTERS = { đ: "d", ð: "d", ø: "o", ł: "l", ħ: "h", ŧ: "t", ŋ: "n", ı: "i", ə: "e", æ: "ae", œ: "oe", ß: "ss", þ: "th" };
// Without case, accents or apostrophes, and with Korean syllables taken apart, so that half-typed ones match.
const plain = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\p{M}'’ʻʼ]/gu, "").replace(/[^ -~]/g, (c) => BASE_LETTERS[c] ?? c);
