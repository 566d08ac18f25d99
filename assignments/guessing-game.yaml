# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: program
title:
  en: Guess my number
  ko: 숫자 맞히기
statement: {en: statements/guessing-game.md, ko: statements/guessing-game.ko.md}

ignore_case: true

stub: |
  """
  {{statement}}
  """

  import random

cases:
  - name: halving
    title: {en: a player who halves the range, ko: 범위를 반씩 줄이는 사람}
    player: ../reference/guessing-game-players.py:halving
  - name: lucky
    title: {en: right at once, ko: 한 번에 맞히기}
    player: ../reference/guessing-game-players.py:halving
    draws: [0.495]
  - name: upwards
    title: {en: a player who counts up from 1, ko: 1부터 차례로 부르는 사람}
    player: ../reference/guessing-game-players.py:upwards
    draws: [0.035]
  - name: highest
    title: {en: the highest number, ko: 가장 큰 수}
    player: ../reference/guessing-game-players.py:halving
    draws: [0.999]
  - {player: "../reference/guessing-game-players.py:halving", draws: [0.001], hidden: true}
  - {player: "../reference/guessing-game-players.py:upwards", draws: [0.365], hidden: true}
