# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: student-tests
title:
  en: Test the triangles
  ko: 삼각형 테스트하기
statement:
  en: |
    This time you write the tests, with pytest. `triangle.classify(a, b, c)` gets
    the lengths of three sides. It raises ValueError if one is 0 or less. It returns
    "impossible" unless each side is shorter than the other two together. Otherwise
    it returns "equilateral" for three equal sides, "isosceles" for two, or "scalene".

    Your tests must all pass on a correct program. They are then run on faulty
    ones, and each fault that makes a test fail earns points.
  ko: |
    이번에는 pytest로 테스트를 작성합니다. `triangle.classify(a, b, c)`는 세 변의
    길이를 받습니다. 0 이하인 변이 있으면 ValueError를 일으킵니다. 어느 한 변이 나머지
    두 변의 합보다 짧지 않으면 "impossible"을 반환합니다. 그 밖에는 세 변이 같으면
    "equilateral", 두 변이 같으면 "isosceles", 모두 다르면 "scalene"을 반환합니다.

    테스트는 올바른 프로그램에서 모두 통과해야 합니다. 그다음 결함이 있는 프로그램에서
    실행하며, 테스트를 실패하게 만든 결함마다 점수를 얻습니다.

reference: ../reference/test-triangle/triangle.py
faulty: [../reference/test-triangle/faulty/*.py]
hidden_faulty: [../reference/test-triangle/pair.py]
model_tests: ../reference/test-triangle/test_triangle.py
