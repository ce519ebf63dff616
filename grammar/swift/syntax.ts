export interface Parameter {
  /** The argument label, or `_` if the parameter has none. */
  label: string;
  name: string;
  type: string;
  /** The source text of the default argument. */
  defaultValue: string | undefined;
}

/** A Swift declaration, which SIL prints without its body before the functions. */
export interface Declaration {
  /** The declaration keyword, such as `class`, `extension`, `func`, `init` or `var`. */
  keyword: string;
  name: string;
  /** Attributes with their `@`, and modifiers, both without arguments unless those decide the meaning. */
  modifiers: string[];
  generics: string;
  parameters: Parameter[] | undefined;
  /** For a type, its inherited types. For a property, its type as the only element. */
  types: string[];
  /** The rest of the declaration before any brace: effects, the result type and the `where` clause. */
  tail: string;
}
