class Account:
    def __init__(self, start):
        self._start = start
        self._changes = []

    def deposit(self, amount):
        self._changes.append(amount)

    def withdraw(self, amount):
        if amount > self.balance():
            raise ValueError("too little money")
        self._changes.append(-amount)

    def balance(self):
        return self._start + sum(self._changes)

    def history(self):
        return self._changes
