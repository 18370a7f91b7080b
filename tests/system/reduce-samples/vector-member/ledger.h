#include <vector>

class Entry {
public:
  Entry(int account, short residue) : account_(account), residue_(residue) {}
  bool is_open() const { return account_ > 0; }
  short residue() const { return residue_; }

private:
  int account_;
  short residue_;
};

class Ledger {
public:
  explicit Ledger(int size);
  virtual ~Ledger();
  void seal();
  int checksum() const { return checksum_; }

private:
  std::vector<Entry> entries_;
  int checksum_ = 0;
};
