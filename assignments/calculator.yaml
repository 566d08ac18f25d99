# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: A calculator in two files
  ko: 두 파일로 만드는 계산기
statement:
  en: |
    Work out sums such as 2 * (3 + 4). They have whole numbers, +, -, *, brackets
    and spaces, and no mistakes. A minus always stands between two things.
    Write two files, `tokens.py` and `calculator.py`. Do not use eval.
    In Java, put both methods in one file.
  ko: |
    2 * (3 + 4) 같은 식을 계산하세요. 식에는 정수, +, -, *, 괄호, 공백이 있고
    틀린 곳은 없습니다. 빼기 기호는 항상 두 값 사이에 옵니다.
    `tokens.py`와 `calculator.py` 두 파일을 작성하세요. eval은 쓰지 마세요.
    Java에서는 두 메서드를 한 파일에 쓰세요.

reference: ../reference/calculator
work: [calculator.py, tokens.py]
forbid: [eval, exec, ast]
types:
  tokenize: {parameters: {text: str}, returns: "list[str]"}
  evaluate: {parameters: {text: str}, returns: int}

questions:
  - name: tokenize
    points: 40
    statement:
      en: |
        In `tokens.py`, `tokenize(text)` returns a list of the numbers and signs, as strings.
        `tokenize("12 + 3")` is `["12", "+", "3"]`.
      ko: |
        `tokens.py`의 `tokenize(text)`는 숫자와 기호를 문자열 리스트로 반환합니다.
        `tokenize("12 + 3")`은 `["12", "+", "3"]`입니다.
    cases:
      - call: tokenize("7")
      - call: tokenize("12 + 3")
      - call: tokenize("2*(30-4)")
      - call: tokenize(" ((5)) ")
      - call: tokenize("")
      - {call: 'tokenize("901 *(  88+1024 )-60")', hidden: true}
      - {call: 'tokenize("(4071-(365))*5280")', hidden: true}
  - name: evaluate
    points: 60
    statement:
      en: |
        In `calculator.py`, `evaluate(text)` returns the value. * comes before + and -,
        and 9 - 3 - 2 is 4. Use your tokenize.
      ko: |
        `calculator.py`의 `evaluate(text)`는 식의 값을 반환합니다. *를 +, -보다 먼저
        계산하고, 9 - 3 - 2는 4입니다. 직접 만든 tokenize를 쓰세요.
    cases:
      - call: evaluate("7")
      - call: evaluate("12 + 3")
      - call: evaluate("9 - 3 - 2")
      - call: evaluate("2 + 3 * 4 * 5")
      - call: evaluate("2 * (3 + 4) - 1")
      - {call: 'evaluate("((81 - 17) * (6 + 29) - 403) * 11")', hidden: true}
      - {call: 'evaluate("500 - (64 - (27 - 8)) - 13*7 + 96")', hidden: true}
