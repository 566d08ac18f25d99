# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Rainfall in a table and a plot
  ko: 표와 그래프로 보는 강수량
statement:
  en: |
    Each CSV file has the columns `city`, `month` and `mm`. Use pandas and matplotlib.
  ko: |
    CSV 파일마다 `city`, `month`, `mm` 열이 있습니다. pandas와 matplotlib을 쓰세요.

imports: [pandas, matplotlib]
tolerance: 1e-9
files:
  spring.csv: |
    city,month,mm
    Seoul,3,47
    Busan,3,87
    Daegu,3,49
    Seoul,4,65
    Busan,4,136
    Daegu,4,70
    Seoul,5,106
    Busan,5,157
  one-day.csv: |
    city,month,mm
    Jeju,7,12.5

questions:
  - name: totals
    points: 50
    statement:
      en: |
        `totals(path)` returns a DataFrame with the columns `city` and `mm`: all the rain of each city.
        The wettest city comes first, and the rows are numbered from 0.
      ko: |
        `totals(path)`는 도시마다 강수량의 합을 담은, `city`와 `mm` 열의 DataFrame을 반환합니다.
        비가 많이 온 도시부터 놓고, 행 번호는 0부터 매기세요.
    cases:
      - call: totals("spring.csv")
      - call: totals("one-day.csv")
      - call: totals("monsoon.csv")
        hidden: true
        files: &monsoon
          monsoon.csv: "city,month,mm\nUlsan,7,232\nSuwon,7,385\nUlsan,8,240\nMokpo,8,193\nSuwon,8,296\n"
  - name: plot_totals
    points: 50
    compare: [figure]
    statement:
      en: |
        `plot_totals(path)` plots those totals as upright bars, in the same order, each above the name of its city.
        The title is `Rainfall`, and the y axis is labelled `mm`.
      ko: |
        `plot_totals(path)`는 그 합을 같은 순서의 세로 막대로 그리고, 막대 아래에 도시 이름을 적습니다.
        제목은 `Rainfall`, y축 이름은 `mm`입니다.
    cases:
      - call: plot_totals("spring.csv")
      - call: plot_totals("one-day.csv")
      - {call: 'plot_totals("monsoon.csv")', hidden: true, files: *monsoon}
