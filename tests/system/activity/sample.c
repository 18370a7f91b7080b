/* A program that does what each of its arguments says. The functions that the tests look for have
 * names that begin with f_. It is built without optimization. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 8 };

static pthread_barrier_t barrier;

__attribute__((constructor)) static void f_constructor(void) {}
void f_one(void) {}
void f_two(void) {}
void f_never(void) {}
void f_named(void) {}
void f_alias(void) __attribute__((alias("f_named")));
void f_crash(void) { *(volatile int *)8 = 0; }
void f_outer(void (*inner)(void)) { inner(); }
void f_handler(int signal_number) { _exit(signal_number); }

void f_spin(void) {
  for (;;)
    ;
}

void *f_thread(void *work) {
  f_outer(work);
  return NULL;
}

__asm__(".text\n.type f_table, %function\nf_table: .long 42\n.size f_table, 4");
extern const volatile int f_table;

static void in_threads(int count, void (*work)(void)) {
  pthread_t threads[THREADS];
  pthread_barrier_init(&barrier, NULL, count);
  for (int i = 0; i < count; i++)
    pthread_create(&threads[i], NULL, f_thread, work);
  for (int i = 0; i < count; i++)
    pthread_join(threads[i], NULL);
}

static void race(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  pthread_barrier_wait(&barrier);
  f_one();
}

static void become_another(void) { execl("./sample", "sample", "two", "fail", NULL); }

static void expect_success(pid_t child) {
  int status;
  if (waitpid(child, &status, 0) != child || status != 0)
    exit(1);
}

static void use_children(void) {
  pid_t child = fork();
  if (child == 0) {
    f_one();
    _exit(0);
  }
  expect_success(child);
  f_one();
  /* NOLINTBEGIN(clang-analyzer-*fork): a breakpoint in shared memory is what is tested. */
  child = vfork();
  if (child == 0) {
    f_two();
    _exit(0);
  }
  /* NOLINTEND(clang-analyzer-*fork) */
  expect_success(child);
  f_two();
}

static void call_library(const char *path, const char *name) {
  void *library = dlopen(path, RTLD_NOW);
  ((void (*)(void))dlsym(library, name))();
  dlclose(library);
}

static void use_libraries(void) {
  call_library("./first.so", "f_first");
  call_library("./second.so", "f_second");
  call_library("./first.so", "f_first_again");
}

static void stop_child(void) {
  pid_t child = fork();
  if (child == 0) {
    raise(SIGSTOP);
    f_two();
    _exit(0);
  }
  int status;
  if (waitpid(child, &status, WUNTRACED) != child || !WIFSTOPPED(status))
    exit(2);
  usleep(100000);
  f_one();
  kill(child, SIGCONT);
  expect_success(child);
}

/* Untraced, this never fails with EINTR. */
static void wait_while_child_ends(void) {
  if (fork() == 0) {
    usleep(200000);
    _exit(0);
  }
  if (epoll_wait(epoll_create(1), &(struct epoll_event){0}, 1, 1000) != 0)
    exit(9);
}

static void check_table(void) {
  if (f_table != 42)
    exit(1);
}

static void act(const char *word) {
#define ON(name, action)                                                                           \
  if (strcmp(word, name) == 0)                                                                     \
  action
  ON("one", f_one());
  ON("two", f_two());
  ON("alias", f_named());
  ON("table", check_table());
  ON("fail", exit(3));
  ON("crash", f_outer(f_crash));
  ON("null", f_outer(dlsym(RTLD_DEFAULT, "absent")));
  ON("abort", f_outer(abort));
  ON("catch", signal(SIGSEGV, f_handler));
  ON("catch-trap", signal(SIGTRAP, f_handler));
  ON("trap", raise(SIGTRAP));
  ON("hide", prctl(PR_SET_DUMPABLE, 0));
  ON("race", in_threads(THREADS, race));
  ON("exec", in_threads(1, become_another));
  ON("spin", in_threads(1, f_spin));
  ON("children", use_children());
  ON("libraries", use_libraries());
  ON("stop", stop_child());
  ON("epoll", wait_while_child_ends());
  ON("ready", fclose(fopen("ready", "w")));
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    act(argv[i]);
  return 0;
}
