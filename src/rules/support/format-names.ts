const MAX_LISTED_NAMES = 8;

/** Formats `names` as "a, b and c". Names after the first `MAX_LISTED_NAMES` are only counted. */
export function formatNames(names: string[]): string {
  const [shown, omittedCount] = [names.slice(0, MAX_LISTED_NAMES), names.length - MAX_LISTED_NAMES];
  const last = omittedCount > 0 ? `${omittedCount} more` : shown.pop();
  return shown.length > 0 ? `${shown.join(", ")} and ${last}` : (last ?? "");
}
