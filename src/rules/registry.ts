import type { Rule } from "./rule.ts";
import { bridgingCast } from "./bridging-cast.ts";
import { castChain } from "./cast-chain.ts";
import { castInLoop } from "./cast-in-loop.ts";
import { existentialParameter } from "./existential-parameter.ts";
import { frontInsertion } from "./front-insertion.ts";
import { finalClass } from "./final-class.ts";
import { finalMember } from "./final-member.ts";
import { inlinableGeneric } from "./inlinable-generic.ts";
import { objcDynamic } from "./objc-dynamic.ts";
import { shadowedExtensionMethod } from "./shadowed-extension-method.ts";
import { unreachableWitness } from "./unreachable-witness.ts";
import { unspecializedGeneric } from "./unspecialized-generic.ts";
import { existentialProperty } from "./existential-property.ts";
import { largeExistential } from "./large-existential.ts";
import { nearMissWitness } from "./near-miss-witness.ts";
import { overriddenDefaultArgument } from "./overridden-default-argument.ts";
import { recursiveDefault } from "./recursive-default.ts";
import { keyPathApplication } from "./key-path-application.ts";
import { erasedSequence } from "./erased-sequence.ts";
import { reflection } from "./reflection.ts";
import { collectionConversion } from "./collection-conversion.ts";
import { errorBox } from "./error-box.ts";

export const RULES: Rule[] = [
  shadowedExtensionMethod,
  unreachableWitness,
  recursiveDefault,
  nearMissWitness,
  overriddenDefaultArgument,
  finalClass,
  finalMember,
  existentialParameter,
  existentialProperty,
  inlinableGeneric,
  unspecializedGeneric,
  largeExistential,
  objcDynamic,
  castChain,
  castInLoop,
  bridgingCast,
  frontInsertion,
  keyPathApplication,
  erasedSequence,
  reflection,
  collectionConversion,
  errorBox,
];
