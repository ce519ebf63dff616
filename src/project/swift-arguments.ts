// Filters a build's swiftc arguments: removes those that select outputs, write other files, or vary with the
// machine.
import { parseArguments } from "./flags.ts";

const createAlternation = (list: string): string => list.trim().split(/\s+/).join("|");

const DROPPED = new RegExp(
  `^-(?:${createAlternation(String.raw`
    c v S j\d+ emit-[a-z-]+ (?:use-frontend-)?parseable-output serialize-diagnostics incremental (?:en|dis)able-batch-mode
    wmo (?:no-)?whole-module-optimization (?:no-)?color-diagnostics track-system-dependencies save-temps
    validate-clang-modules-once explicit-module-build cache-compile-job profile-generate profile-coverage-mapping
    embed-bitcode(?:-marker)? (?:experimental|no)-emit-module-separately(?:-wmo)? save-optimization-record(?:=.*)?
    index-(?:file|ignore-.*) verify-emitted-module-interface driver-(?:show|time|print)-.* lto=.* static
    frontend primary-file
  `)})$`,
);

const DROPPED_WITH_VALUE = new RegExp(
  `^(?:-(?:${createAlternation(String.raw`
    o j num-threads output-file-map supplementary-output-file-map emit-[a-z-]+-(?:path|dir) serialize-diagnostics-path
    index-(?:store|unit-output)-path pch-output-dir clang-build-session-file (?:clang-scanner|sdk)-module-cache-path
    const-gather-protocols-(?:file|list) dependency-scan-serialize-diagnostics-path save-optimization-record-path
    cas-(?:path|plugin-path|plugin-option) cache-replay-prefix-map scanner-prefix-map(?:-sdk|-toolchain)?
    stats-output-dir driver-use-frontend-path tools-directory entry-point-function-name ivfsstatcache
  `)}))$`,
);

/** The driver's options that start with `-l` and take the next argument as their value. */
const L_OPTIONS_WITH_VALUE = createAlternation(`
  language-mode libc library-level line-range load-plugin-executable load-plugin-library load-resolved-plugin locale
  localization-path location lto-library
`);
const L_OPTION = new RegExp(
  `^-(?:${L_OPTIONS_WITH_VALUE}|link-objc-runtime|lldb-repl|load-dependency-scan-cache|[a-z-]+=.*)$`,
);
const HAS_FILE_VALUE = new RegExp(`^-(?:${L_OPTIONS_WITH_VALUE}|.*plugin-.*)$`);

/** Returns whether the argument after `option` is its value, even if that looks like an input file. */
export const takesValue = (option = ""): boolean => HAS_FILE_VALUE.test(option);

/** Returns whether `argument` names an object file or a library to link. */
export const isLinkerInput = (argument: string): boolean =>
  /^[^-].*\.(?:o|a|so|dylib)$|^-l./.test(argument) && !L_OPTION.test(argument);

/**
 * Returns the `args` that apply to an analysis compile, with `moduleCache` as the module cache path.
 * `-entry-point-function-name` is removed so that top-level code is named `main`.
 */
export function getAnalysisFlags(args: readonly string[], moduleCache: string): string[] {
  const flags: string[] = [];
  const iterator = parseArguments(args).values();
  for (const { text: flag, forwarder = "", words } of iterator) {
    if (forwarder.endsWith("linker")) continue;
    const isForClang = forwarder === "-Xcc" || forwarder === "-Xllvm";
    // `iterator.next()` skips the flag's value, which has its own forwarder: `-Xfrontend -flag -Xfrontend value`.
    if (flag === "-module-cache-path") {
      if (!flags.includes(flag)) flags.push(flag, moduleCache);
      iterator.next();
    } else if (DROPPED_WITH_VALUE.test(flag) && (!isForClang || flag === "-ivfsstatcache")) iterator.next();
    else if (isForClang ? !flag.startsWith("-fmodules-cache-path=") : !DROPPED.test(flag))
      flags.push(...words);
  }
  return flags.includes("-module-cache-path") ? flags : [...flags, "-module-cache-path", moduleCache];
}
