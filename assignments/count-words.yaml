# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: tests
title:
  en: A command that counts words
  ko: 단어를 세는 명령
statement:
  en: |
    Write a program that is started as `python count_words.py FILE`. It prints the
    number of words in that file, and nothing else. Spaces and line breaks part words.

    If the file is not there, it prints a message to standard error, and ends with
    the exit status 1.
  ko: |
    `python count_words.py FILE`로 실행하는 프로그램을 작성하세요. 그 파일에 있는 단어의
    개수만 출력합니다. 단어는 공백과 줄바꿈으로 나뉩니다.

    파일이 없으면 표준 오류에 메시지를 출력하고 종료 상태 1로 끝납니다.

reference: ../reference/count-words/count_words.py
tests: [../reference/count-words/test_command.py]
hidden_tests: ["../reference/count-words/test_command.py::test_a_long_file"]

stub: |
  """
  {{statement}}
  """

  raise NotImplementedError
