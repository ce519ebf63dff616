// Patterns for the standard library's type-erased collections. The first group of each is the type's name.
const ERASED_NAME = "Any(?:Sequence|Iterator|(?:Bidirectional|RandomAccess)?Collection|Index)";
export const ERASED_TYPE = new RegExp(`^${ERASED_NAME}$`);
export const ERASED_TYPE_IN_TEXT = new RegExp(String.raw`\b(${ERASED_NAME})\b`);
/** Matches an erased type anywhere in a mangled or demangled symbol. */
export const ERASED_TYPE_IN_SYMBOL = new RegExp(String.raw`(?:s\d\d|Swift\.)(${ERASED_NAME})(?:V|\b)`);
export const ERASED_TYPE_MEMBER = new RegExp(
  String.raw`^(?:\$ss\d\d|(?:static )?Swift\.)(${ERASED_NAME})[V.]`,
);
/** Matches the standard library's internal classes and protocols that wrap the erased value. */
export const BOX_TYPE = new RegExp(`^_(${ERASED_NAME})Box(?:Base)?$`);
