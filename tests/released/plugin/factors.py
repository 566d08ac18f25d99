from grader import Assignment, Call, Case, Diagnosis, Finding, Kind, explain_stop, hookimpl


class FactorAssignment(Assignment, frozen=True, kw_only=True):
    numbers: list[int]
    hidden_numbers: list[int] = []


class Factor(Kind[FactorAssignment]):
    name = "factor"
    schema = FactorAssignment

    def cases(self, assignment):
        numbers = assignment.numbers + assignment.hidden_numbers
        return [Case(f"factor({n})", Call(("factor",), (n,)), hidden=n not in assignment.numbers) for n in numbers]

    def judge(self, assignment, case, run, expected):
        [n], got = case.call.args, run.value
        right = not run.stop and type(got) is int and 1 < got < n and n % got == 0
        return {} if right else {"answer": f"{case.name} gave no proper factor."}

    def diagnose(self, attempt):
        failed = next((result for result in attempt.results if not result.passed), None)
        if not failed:
            return Diagnosis()
        if failed.run.stop:
            return Diagnosis((explain_stop(attempt, failed),))
        return Diagnosis((Finding("wrong-answer", failed.faults["answer"], case=failed.case.name),))


@hookimpl
def grader_kinds():
    return [Factor()]
