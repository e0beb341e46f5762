// Each thread has its own connection and database. They share SQLite's
// allocator and globals.
#include <pthread.h>
#include <sqlite3.h>

#include "driver.h"

enum { MaxThreads = 64, CUSTOMERS = 500 };

struct worker {
  pthread_t Thread;
  int Rows;
  uint64_t Random;
  uint64_t Checksum;
};

static const char Schema[] =
    "PRAGMA temp_store = MEMORY;"
    "CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INT, amount INT, "
    "note TEXT);"
    "CREATE INDEX by_customer ON orders(customer, amount);";

static const char Queries[] =
    "UPDATE orders SET amount = amount + 7 WHERE id % 5 = 0;"
    "DELETE FROM orders WHERE amount % 11 = 0;"
    "SELECT customer, count(*), sum(amount), max(note) FROM orders GROUP BY 1 "
    "ORDER BY 1;"
    "SELECT id, note FROM orders WHERE note LIKE '%12%' ORDER BY note, id;"
    "SELECT count(*), sum(b.amount) FROM orders a JOIN orders b"
    "  ON b.customer = a.customer AND b.amount BETWEEN a.amount AND a.amount + "
    "500;";

static int hashRow(void *Argument, int Columns, char **Values, char **Names) {
  (void)Names;
  uint64_t *Checksum = Argument;
  for (int I = 0; I < Columns; I++) {
    if (Values[I])
      *Checksum = mix(*Checksum + hashBytes(Values[I], strlen(Values[I])));
  }
  return 0;
}

static void execute(sqlite3 *Db, const char *Sql, struct worker *Worker) {
  REQUIRE(sqlite3_exec(Db, Sql, hashRow, &Worker->Checksum, NULL) == SQLITE_OK);
}

static void insertOrders(sqlite3 *Db, struct worker *Worker) {
  const char *Sql =
      "INSERT INTO orders VALUES(NULL, ?, ?, printf('order %x', ?))";
  sqlite3_stmt *Insert;
  REQUIRE(sqlite3_prepare_v2(Db, Sql, -1, &Insert, NULL) == SQLITE_OK);
  execute(Db, "BEGIN", Worker);
  for (int Row = 0; Row < Worker->Rows; Row++) {
    sqlite3_bind_int(Insert, 1, nextRandom(&Worker->Random) % CUSTOMERS);
    sqlite3_bind_int(Insert, 2, nextRandom(&Worker->Random) % 10000);
    sqlite3_bind_int64(Insert, 3, nextRandom(&Worker->Random) >> 1);
    REQUIRE(sqlite3_step(Insert) == SQLITE_DONE);
    sqlite3_reset(Insert);
  }
  execute(Db, "COMMIT", Worker);
  sqlite3_finalize(Insert);
}

static void *work(void *Argument) {
  struct worker *Worker = Argument;
  sqlite3 *Db;
  REQUIRE(sqlite3_open(":memory:", &Db) == SQLITE_OK);
  execute(Db, Schema, Worker);
  insertOrders(Db, Worker);
  execute(Db, Queries, Worker);
  REQUIRE(sqlite3_close(Db) == SQLITE_OK);
  return NULL;
}

int main(int argc, char **argv) {
  int Threads = intArgument(argc, argv, 1);
  int Rows = intArgument(argc, argv, 2);
  REQUIRE(Threads <= MaxThreads && sqlite3_initialize() == SQLITE_OK);
  struct worker Workers[MaxThreads];
  for (int Id = 0; Id < Threads; Id++) {
    Workers[Id] = (struct worker){.Rows = Rows, .Random = Id};
    REQUIRE(pthread_create(&Workers[Id].Thread, NULL, work, &Workers[Id]) == 0);
  }
  uint64_t Checksum = 0;
  for (int Id = 0; Id < Threads; Id++) {
    pthread_join(Workers[Id].Thread, NULL);
    Checksum += Workers[Id].Checksum;
  }
  printChecksum(Checksum);
  return 0;
}
