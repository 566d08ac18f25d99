# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: A bank account
  ko: 은행 계좌
statement:
  en: |
    Write the class Account. Account(start) holds that much money.
    deposit(amount) adds money and withdraw(amount) takes it out. Neither returns
    anything. balance() returns what is there. history() returns a list of every
    change so far: an amount for a deposit, minus the amount for a withdrawal.

    withdraw raises ValueError, and changes nothing, if there is too little money.
    In Java it throws IllegalArgumentException.
  ko: |
    Account 클래스를 작성하세요. Account(start)는 그만큼의 돈을 가집니다.
    deposit(amount)는 돈을 넣고 withdraw(amount)는 돈을 뺍니다. 둘 다 아무것도
    반환하지 않습니다. balance()는 잔액을 반환합니다. history()는 지금까지의 모든
    변화를 리스트로 반환합니다. 입금은 금액, 출금은 금액의 음수입니다.

    돈이 모자라면 withdraw는 아무것도 바꾸지 않고 ValueError를 일으킵니다.
    Java에서는 IllegalArgumentException을 던집니다.

types:
  Account: {parameters: {start: int}}
  Account.deposit: {parameters: {amount: int}}
  Account.withdraw: {parameters: {amount: int}}
  Account.balance: {returns: int}
  Account.history: {returns: "list[int]"}

cases:
  - session: |
      >>> a = Account(10)
      >>> a.deposit(5)
      >>> a.withdraw(3)
      >>> a.balance()
      12
      >>> a.history()
      [5, -3]
  - session: |
      >>> a = Account(4)
      >>> a.withdraw(5)
      Traceback (most recent call last):
      ValueError: too little money
      >>> a.withdraw(4)
      >>> a.balance()
      0
      >>> a.history()
      [-4]
  - session: |
      >>> a = Account(1)
      >>> b = Account(2)
      >>> a.deposit(7)
      >>> b.balance()
      2
      >>> b.history()
      []
  - session: |
      >>> a = Account(start)
      >>> a.withdraw(first)
      >>> a.deposit(second)
      >>> a.withdraw(first)
      >>> a.balance()
      >>> a.history()
    hidden: true
    generate:
      seed: 1
      count: 3
      values: {start: "int(0, 99)", first: "int(1, 60)", second: "int(1, 60)"}
