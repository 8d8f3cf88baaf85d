// JSON as it was stored. JavaScript would round long numbers, print 1.0 as 1, and move keys that
// are numbers to the front, and any of those could be the detail that a reader is checking.

const WOULD_CHANGE = /\d{16}|\d\.0\b|\de[+-]|"\d+":/;
const NUMBER_KEY = /(?<=[{,]\s?")#*\d+":/g; // A "#" is put before it while it is parsed.
const MARKED_KEY = /^#(?=#*\d+$)/;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[{]\s*[\]}]|[[\]{},:]|[^\s"[\]{},:]+/g;
const DEEPEST = 30;

function revive(_, value, { source }) {
  if (typeof value === "number" && `${value}` !== source) {
    return Object.assign(new Number(value), { toJSON: () => JSON.rawJSON(source) });
  }
  const isMarked = (key) => MARKED_KEY.test(key);
  if (!value || typeof value !== "object" || !Object.keys(value).some(isMarked)) return value;
  const entries = Object.entries(value).map(([key, one]) => [key.replace(MARKED_KEY, ""), one]);
  return new Proxy(Object.fromEntries(entries), { ownKeys: () => entries.map(([key]) => key) });
}

/** As `JSON.parse`, but `JSON.stringify` gives back the same digits and the same order. */
export const parse = (text) =>
  WOULD_CHANGE.test(text) ? JSON.parse(text.replace(NUMBER_KEY, "#$&"), revive) : JSON.parse(text);

/** A text that is a JSON object or array, with only its white space changed. Any other as it is. */
export function indented(text) {
  if (!/^\s*[[{]/.test(text)) return text;
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  let depth = 0;
  const line = (by) => `\n${"  ".repeat(Math.min(DEEPEST, (depth += by)))}`;
  const spaced = (token) => {
    if (token === "{" || token === "[") return token + line(1);
    if (token === "}" || token === "]") return line(-1) + token;
    return token === "," ? token + line(0) : token === ":" ? ": " : token;
  };
  return text.match(TOKEN).map(spaced).join("");
}
