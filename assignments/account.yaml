# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: A bank account
  ko: 은행 계좌
statement: {en: statements/account.md, ko: statements/account.ko.md}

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
