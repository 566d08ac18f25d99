from grader import Python, Submission, hookimpl


class Literate(Python):
    name = "literate"
    suffixes = (".md",)

    def text(self, source):
        lines = super().text(source).splitlines()
        return "\n".join(line[4:] if line.startswith("    ") else "" for line in lines)  # line numbers stay

    def code(self, submission):
        return Submission(submission.name, self.text(submission.source).encode(), submission.files)

    def session(self, submission, assignment):
        return super().session(self.code(submission), assignment)

    def uses(self, submission, functions):
        return super().uses(self.code(submission), functions)

    def stub(self, assignment_id, calls):
        return "{{statement}}"


@hookimpl
def grader_languages():
    return [Literate()]
