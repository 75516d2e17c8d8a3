// Shows what it was given, and uses a thread and a shell, with no CUDA at all.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void* work(void* answer) {
  *(int*)answer = 42;
  return NULL;
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; i++) printf("argument [%s]\n", argv[i]);
  char line[64];
  if (getenv("READS") && fgets(line, sizeof line, stdin)) printf("read %s", line);
  int answer = 0;
  pthread_t thread;
  pthread_create(&thread, NULL, work, &answer);
  pthread_join(thread, NULL);
  fflush(stdout);
  return system("echo from a shell") + answer;
}
