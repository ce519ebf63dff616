import { redactDefineValues } from "../base/redaction.ts";
import { SCHEMA_VERSION } from "../model/kinds.ts";
import type { JobList } from "../model/schemas/jobs.ts";
import { selectLoggedJobs } from "../project/drivers/replay/driver.ts";
import { getCompileSettings } from "../project/drivers/replay/jobs.ts";
import { readCommands } from "../project/drivers/replay/read-commands.ts";
import type { BuildOptions } from "../project/options.ts";

/** Lists the compiles in a build log or a `compile_commands.json`, and runs nothing. */
export async function listJobs(commands: string, options: BuildOptions = {}): Promise<JobList> {
  const record = await readCommands(commands, options.signal);
  const { jobs, selected, notes, incrementalReason, failureReason } = selectLoggedJobs(
    record,
    commands,
    options,
  );
  const selectedJobs = new Set(selected);
  const missingFilesNote = jobs.some((job) => job.missingResponseFile !== undefined)
    ? "Some file lists are missing. The commands can be run only where their derived data is."
    : undefined;
  return {
    schemaVersion: SCHEMA_VERSION,
    notes: [...notes, incrementalReason, failureReason, missingFilesNote].filter(
      (note) => note !== undefined,
    ),
    jobs: jobs.map((job) => ({
      module: job.module,
      folder: job.directory,
      compiler: (job.language === "swift" ? options.swiftc : options.clang) ?? job.compiler,
      flags: redactDefineValues(getCompileSettings(job, options.flags ?? []).flags),
      sources: job.missingResponseFile !== undefined && job.language === "swift" ? null : job.sources,
      triple: job.triple ?? null,
      leftOut: selectedJobs.has(job) ? null : (job.leftOut ?? "unnamed"),
    })),
  };
}
