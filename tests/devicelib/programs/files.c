/* Files, directories and descriptors, with the errno of what fails. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

#define SHOW(call) (errno = 0, show(#call, (long)(call)))
#define EXISTS(call) SHOW((call) ? 0 : -1)
static void show(const char *text, long result) {
  printf("%s: %ld, errno %d\n", text, result, result < 0 ? errno : 0);
}

static char large[100000], back[sizeof large + 1];

static void streams(void) {
  char line[40], *grown = 0;
  size_t room = 0;
  int number;
  EXISTS(fopen("absent", "r"));
  EXISTS(fopen("new", "q"));
  FILE *file = fopen("é t", "w+");
  SHOW(fprintf(file, "%d lines\n%s\n", 2, "second"));
  SHOW(ftell(file));
  rewind(file);
  SHOW(fscanf(file, "%d", &number) + number);
  SHOW(ungetc('!', file));
  puts(fgets(line, sizeof line, file));
  SHOW(getline(&grown, &room, file));
  SHOW(fgetc(file));
  SHOW(feof(file));
  SHOW(fseek(file, -3, SEEK_END));
  SHOW(fputs("XYZ!", file) >= 0);
  SHOW(fclose(file));
  EXISTS(fopen("é t", "wx"));

  file = fopen("é t", "a");
  SHOW(ftell(file));
  SHOW(fwrite(large, 1, sizeof large, file));
  SHOW(fgetc(file));
  SHOW(ferror(file));
  file = freopen("é t", "rb", file);
  SHOW(fread(line, 1, 16, file));
  printf("%.16s\n", line);
  SHOW(fread(back, 1, sizeof back, file));
  SHOW(memcmp(back, large, sizeof large));
  SHOW(fputc('x', file));
  fclose(file);

  file = tmpfile();
  for (int i = 0; i < 3000; i++) fprintf(file, "%d ", i);
  fseek(file, 0, SEEK_SET);
  long sum = 0;
  while (fscanf(file, "%d", &number) == 1) sum += number;
  SHOW(sum);
  fclose(file);

  file = fopen("/dev/full", "w");
  SHOW(fputs("lost", file) >= 0);
  SHOW(fclose(file));
}

static void descriptors(void) {
  struct stat status;
  int file = open("raw", O_RDWR | O_CREAT | O_EXCL, 0600), copy = dup(file);
  SHOW(write(file, large, sizeof large));
  SHOW(lseek(copy, 0, SEEK_CUR));
  SHOW(pwrite(file, "abc", 3, 50000));
  SHOW(pread(copy, back, sizeof back, 10));
  SHOW(back[49991]);
  SHOW(ftruncate(file, 7));
  SHOW(fstat(file, &status) + status.st_size);
  SHOW(status.st_mode);
  SHOW(fcntl(file, F_GETFL) & O_ACCMODE);
  SHOW(isatty(file) - 1);
  SHOW(close(file));
  SHOW(close(file));
  SHOW(read(file, back, 1));
  SHOW(lseek(copy, -1, SEEK_SET));

  fflush(stdout);
  int saved = dup(1);
  dup2(copy, 1);
  printf("redirected %d\n", 1), fflush(stdout);
  dup2(saved, 1);
  SHOW(pread(copy, back, 20, sizeof large));
}

static int by_name(const void *a, const void *b) { return strcmp(a, b); }

static void directories(void) {
  struct stat status;
  char names[8][20], text[4096];
  SHOW(mkdir("folder", 0755));
  SHOW(mkdir("folder", 0755));
  SHOW(rename("raw", "folder/moved"));
  SHOW(symlink("moved", "folder/link"));
  SHOW(readlink("folder/link", text, 3));
  SHOW(lstat("folder/link", &status) + S_ISLNK(status.st_mode));
  SHOW(utime("folder/moved", &(struct utimbuf){5, 1234567890}));
  SHOW(stat("folder/link", &status) + status.st_mtime);
  SHOW(stat("folder/moved/below", &status));
  SHOW(access("folder/nothing", F_OK));
  SHOW(rmdir("folder"));
  EXISTS(opendir("folder/moved"));
  DIR *folder = opendir("folder");
  int count = 0;
  for (struct dirent *entry; (entry = readdir(folder));) strcpy(names[count++], entry->d_name);
  closedir(folder);
  qsort(names, count, sizeof *names, by_name);
  while (count) puts(names[--count]);
  SHOW(chdir("folder"));
  puts(strrchr(getcwd(text, sizeof text), '/'));
  EXISTS(getcwd(text, 2));
  puts(strrchr(realpath("link", 0), '/'));
  SHOW(unlink("link") + remove("moved") + chdir("..") + remove("folder") + remove("é t"));
  SHOW(remove("folder"));
}

int main(void) {
  for (size_t i = 0; i < sizeof large; i++) large[i] = i * 7 + (i >> 8);
  streams(), descriptors(), directories();
  long first, second;
  SHOW(getentropy(&first, sizeof first) + getrandom(&second, sizeof second, 0));
  SHOW(first != second);
  struct stat status;
  char name[] = "made-XXXXXX";
  SHOW(fstat(mkstemp(name), &status) + unlink(name));
  SHOW(labs(time(0) - status.st_mtime) < 60);
  SHOW(getchar());
}
