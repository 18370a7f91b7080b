/* A wide null character is one byte of output, which ends each field of the record. */
#include <stdio.h>
#include <wchar.h>

char record[32];

__attribute__((noipa)) int write_empty_fields(void) {
  return sprintf(record, "k%lcv%lc", (wint_t)0, (wint_t)0);
}

int main(void) { return write_empty_fields() != 4; }
