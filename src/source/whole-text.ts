type Answer = string | boolean | undefined;
type Question = (text: string) => Answer;

/** The one way to search all of a program's text, so that an excerpt gets the answers that the whole would. */
export class WholeText {
  private readonly answers = new Map<Question, Answer>();

  constructor(private readonly text: string) {}

  ask<Given extends Answer>(question: (text: string) => Given): Given {
    if (!this.answers.has(question)) this.answers.set(question, question(this.text));
    return this.answers.get(question) as Given;
  }

  /** Whether this text answers all that another was asked in the same way. */
  agreesWith(other: WholeText): boolean {
    return [...other.answers].every(([question, answer]) => this.ask(question) === answer);
  }
}
