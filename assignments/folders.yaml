# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: tests
title:
  en: Folders inside folders
  ko: 폴더 안의 폴더
statement:
  en: |
    A folder is a dict. Each name in it leads to the size of a file, which is a
    number, or to another folder: `{"a.txt": 3, "old": {"b.txt": 4}}`.

    Write two functions with recursion. `total_size(folder)` adds up the sizes of
    all the files, however deep they are: here, 7. `locate(folder, name)` returns
    the path of the file with that name, such as `"old/b.txt"`, or `None` if there
    is none. No two files have the same name, and a folder is not a file.
  ko: |
    폴더는 dict입니다. 그 안의 이름마다 파일 크기(숫자)나 또 다른 폴더가 들어
    있습니다: `{"a.txt": 3, "old": {"b.txt": 4}}`.

    두 함수를 재귀로 작성하세요. `total_size(folder)`는 아무리 깊이 있는 파일이라도
    크기를 모두 더합니다. 위의 예에서는 7입니다. `locate(folder, name)`은 그 이름을
    가진 파일의 경로(`"old/b.txt"` 등)를, 없으면 `None`을 반환합니다. 이름이 같은
    파일은 없으며, 폴더는 파일이 아닙니다.

recursion: true
module: folders
tests: [../reference/folders/test_folders.py]
hidden_tests: [../reference/folders/test_more.py]

stub: |
  """
  {{statement}}
  """


  def total_size(folder):
      raise NotImplementedError


  def locate(folder, name):
      raise NotImplementedError
