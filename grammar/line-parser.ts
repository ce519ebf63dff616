import { EmbeddedActionsParser, Lexer, type TokenType } from "chevrotain";

/** Base class of the Chevrotain parsers, which parse one line of input per call. */
export abstract class LineParser extends EmbeddedActionsParser {
  protected abstract readonly lexer: Lexer;
  private readonly outcome: { failed: boolean };

  constructor(tokens: TokenType[], validatesGrammar: boolean) {
    // Record failures in a flag: the messages are unused, and Chevrotain's `errors` getter copies an array on
    // each access.
    const outcome = { failed: false };
    const recordFailure = (): string => {
      outcome.failed = true;
      return "";
    };
    super(tokens, {
      maxLookahead: 1,
      skipValidations: !validatesGrammar,
      errorMessageProvider: {
        buildMismatchTokenMessage: recordFailure,
        buildNotAllInputParsedMessage: recordFailure,
        buildNoViableAltMessage: recordFailure,
        buildEarlyExitMessage: recordFailure,
      },
    });
    this.outcome = outcome;
  }

  /** Tokenizes `text` in the lexer mode `mode` and parses it with `rule`. Returns undefined on any error. */
  parse<Syntax>(mode: string, text: string, rule: () => Syntax): Syntax | undefined {
    const { tokens, errors } = this.lexer.tokenize(text, mode);
    if (errors.length > 0) return undefined;
    this.outcome.failed = false;
    this.input = tokens;
    const syntax = rule.call(this);
    return this.outcome.failed ? undefined : syntax;
  }
}

export function createLineLexer(
  definition: ConstructorParameters<typeof Lexer>[0],
  validatesGrammar = false,
): Lexer {
  return new Lexer(definition, {
    positionTracking: "onlyOffset",
    ensureOptimizations: true,
    recoveryEnabled: false,
    skipValidations: !validatesGrammar,
  });
}

/**
 * Returns a memoized version of `parse`, whose cache is cleared when it reaches `limit` entries. Results are
 * shared between callers, and must not be mutated.
 */
export function memoizeParser<Syntax>(
  limit: number,
  parse: (text: string) => Syntax,
): (text: string) => Syntax {
  const cache = new Map<string, Syntax>();
  return (text) => {
    let syntax = cache.get(text);
    if (syntax !== undefined) return syntax;
    // Copy the key: a V8 substring retains the whole input chunk that it was sliced from.
    const copy = Buffer.from(text).toString();
    if (cache.size === limit) cache.clear();
    cache.set(copy, (syntax = parse(copy)));
    return syntax;
  };
}
