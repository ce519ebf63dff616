import { createDirectory } from "./cli.ts";

const LONG_NAME = "configureTheVeryLongAndDescriptiveThing".repeat(4);

/** Creates `a.sil` with 120 static calls and 45 vtable calls, located in a source file with a long path. */
export function createLargeInput() {
  const file = "Sources/LongishModuleName/Components/Widget.swift";
  let line = 0;
  const formatCall = (callee) => {
    line++;
    return `%f${line} = ${callee}\n%r${line} = apply %f${line}(%0) : $() -> (), loc "${file}":${line}:3`;
  };
  const formatMethodCall = (name) =>
    formatCall(`class_method %0, #Box.${name} : (Box) -> () -> (), $() -> ()`);
  const body = [
    ...Array.from({ length: 120 }, () => formatCall("function_ref @plain : $@convention(thin) () -> ()")),
    ...Array.from({ length: 40 }, () => formatMethodCall("again")),
    ...["a", "b", "c", "d", LONG_NAME].map(formatMethodCall),
  ];
  return {
    file,
    cwd: createDirectory({
      "a.sil": `sil_stage raw\nsil @probe : $@convention(thin) () -> () {\n${body.join("\n")}\n}\n`,
    }),
  };
}
