/* The orders: what bisectctl tells the wrapper about the current trial. They hold each known job's
 * key and plan digest in a sorted table, so a compile finds its own without reading the rest and
 * is served without a call to the daemon. */
#ifndef BISECT_ORDERS_H
#define BISECT_ORDERS_H

#include "shared/files.h"

typedef struct order {
  /* One of the job's Names. */
  digest name;
  const char *key;
  /* Zeros when every step runs. */
  digest plan;
  bool must_run;
} order;

/* The name of the job that was the census's `turn`th, from 0, to use a source and an output. */
digest orders_turn_name(digest paths, uint64_t turn);

/* `jobs` is an array of order with distinct names, which this sorts. */
bool orders_write(const char *folder, const Tree__Orders *trial, GArray *jobs, GError **error);
void orders_withdraw(const char *folder);

typedef struct orders {
  Tree__Orders *trial;
  GBytes *table;
} orders;

/* Returns false if there is no current trial. */
bool orders_read(const char *folder, orders *self);
void orders_clear(orders *self);

/* The key points into `self`. */
bool orders_find(const orders *self, digest name, order *found);

#endif
