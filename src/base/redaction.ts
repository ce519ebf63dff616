// Redacts the values of `-D` flags. They can contain secrets, and reports are shared and baselines are
// committed.

const FORWARDING_FLAG = /^-X[a-z-]+$/;
const DEFINE = /^(?:-D|--define-macro)$/;
const DEFINE_WITH_VALUE = /^((?:.*?[,=])??(?:-D|--define-macro=)[^=]+=)[^]+/;

/**
 * Replaces `-DTOKEN=abc` with `-DTOKEN=…` in `flags`, in any spelling, even if the flag is split over several
 * arguments.
 */
export function redactDefineValues(flags: readonly string[]): string[] {
  let previous = "";
  return flags.map((flag) => {
    const redacted = flag.replace(DEFINE.test(previous) ? /^([^=]+=)[^]+/ : DEFINE_WITH_VALUE, "$1…");
    if (!FORWARDING_FLAG.test(flag)) previous = flag;
    return redacted;
  });
}

/** Redacts define values in `title`, where flags are joined by spaces and a value extends to the next flag. */
export function redactTitle(title: string): string {
  return title.replace(/((?:^|[\s,])(?:-D|--define-macro[= ])\s*(?:-X\S+ )?\w[^\s=]*=).*?(?= -|$)/gm, "$1…");
}

/**
 * Redacts define values in compiler output, which quotes a define that causes an error, and the command line
 * after a crash.
 */
export function redactDiagnostics(text: string): string {
  return redactTitle(text).replace(/(<command line>:.*\n.*#define \S+ ).*/g, "$1…");
}

const PATH_FLAG = "-(?:[IFLB]|Fsystem|i(?:system|quote|dirafter|sysroot|nclude))";
const ABSOLUTE_PATH = new RegExp(
  String.raw`(?<=(?:^|\s)(?:${PATH_FLAG}|@)?|[=,])(?:/|[A-Za-z]:[\\/]).*?(?= -|$)`,
  "g",
);

/**
 * Returns a build's `title` with define values and absolute paths redacted, so that it is the same on every
 * machine.
 */
export function getPortableTitle(title: string): string {
  return redactTitle(title).replace(ABSOLUTE_PATH, "<path>");
}
