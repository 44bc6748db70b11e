// Reports over a list of records: array callbacks, closures and objects used as tables.
class Entry {
  constructor(account, amount, day) { this.account = account; this.amount = amount; this.day = day; }
  get isCredit() { return this.amount > 0; }
}

class Ledger {
  constructor(entries) { this.entries = entries; }
  between(first, last) { return new Ledger(this.entries.filter((entry) => entry.day >= first && entry.day <= last)); }
  balance() { return this.entries.map((entry) => entry.amount).reduce((sum, amount) => sum + amount, 0); }
  creditsByAccount() {
    const credits = {};
    this.entries.forEach((entry) => {
      if (entry.isCredit) credits[entry.account] = (credits[entry.account] || 0) + entry.amount;
    });
    return credits;
  }
}

const accounts = ["rent", "food", "books", "travel", "wages", "gifts"], entries = [];
for (let i = 0; i < 2000; i++) entries.push(new Entry(accounts[i * i % 6], (i * 37) % 201 - 100, i % 365));
const ledger = new Ledger(entries);
let total = 0;
for (let round = 0; round < 8000; round++) {
  const quarter = ledger.between(round % 270, round % 270 + 90), credits = quarter.creditsByAccount();
  total += quarter.balance();
  for (const account in credits) total += credits[account] % 7;
}
console.log(total);
