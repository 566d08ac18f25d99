class Account:
    def __init__(self, start):
        self.money = start
        self.log = []

    def deposit(self, amount):
        self.money += amount
        self.log.append(amount)

    def withdraw(self, amount):
        if self.money <= amount:
            raise ValueError(f"only {self.money} left")
        self.deposit(-amount)

    def balance(self):
        return self.money

    def history(self):
        return list(self.log)
