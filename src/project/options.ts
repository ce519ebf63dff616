export interface BuildOptions {
  /** Compiler flags, as swiftc takes them. An optimization flag selects `-emit-sil`. */
  flags?: readonly string[] | undefined;
  /** The compiler to run. The default is `SWIFT_EXEC`, and then `swiftc` on PATH. */
  swiftc?: string | undefined;
  /** The C++ compiler to run. The default is `clang++` on PATH. */
  clang?: string | undefined;
  /** A build log or a `compile_commands.json`, whose compile commands are replayed. It replaces the input paths. */
  commands?: string | undefined;
  /** For an Xcode project, the scheme to build. A project with one scheme needs none. */
  scheme?: string | undefined;
  /** For an Xcode project, the value of xcodebuild's `-destination`. */
  destination?: string | undefined;
  /** For a package or a project, the targets to analyze. The default is its own libraries and executables. */
  targets?: readonly string[] | undefined;
  /** The directory that packages and projects are built in. The default is the user's cache directory. */
  cache?: string | undefined;
  /** A directory to save the SIL in. */
  saveSil?: string | undefined;
  /** Stops the compiler and removes the temporary files. */
  signal?: AbortSignal | undefined;
  onProgress?: ((step: string) => void) | undefined;
}

export interface ProfileOptions {
  /** An executable and its arguments. It is built for release and sampled with perf, and its output goes to standard error. */
  run?: string | undefined;
  /** A filter, as `swift test --filter` takes it. The matching tests are built for release and sampled with perf. */
  test?: string | undefined;
  /** A `perf.data`, or the XML of `xctrace export`. */
  profile?: string | undefined;
}
