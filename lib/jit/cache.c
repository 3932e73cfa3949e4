// An entry is the file FOLDER/NN/cotan-KEY: a header, then the objects. It holds code that will
// run, so it counts only if it is the user's own, no one else may write it, and its checksum holds.
// The checksum is keyed, so a good entry under the wrong name fails it too.
#include "jit/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <llvm-c/Core.h>
#include <llvm-c/blake3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "cotan-"
#define TEMPORARY_SUFFIX ".XXXXXX"

typedef struct {
  uint8_t checksum[LLVM_BLAKE3_OUT_LEN]; // of all that follows it
  uint32_t sizes[MAX_SHARDS];            // of each object, then zeros
} header;

static const char *variable(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value == '/' ? value : NULL;
}

// Gives the length, which is 0 if there is no cache.
static int write_folder(const ct_options *options, char *path) {
  const char *chosen = options->cache_dir ? options->cache_dir : secure_getenv("COTAN_CACHE_DIR");
  const char *caches = variable("XDG_CACHE_HOME"), *home = variable("HOME");
  if (chosen)
    return snprintf(path, PATH_MAX, "%s", chosen);
  if (caches)
    return snprintf(path, PATH_MAX, "%s/cotan", caches);
  return home ? snprintf(path, PATH_MAX, "%s/.cache/cotan", home) : 0;
}

bool cache_find(ir_op module, const ct_options *options, cache_entry *entry) {
  int length = write_folder(options, entry->path);
  int room = PATH_MAX - (int)sizeof("/NN/" PREFIX TEMPORARY_SUFFIX) - (2 * CACHE_KEY_BYTES);
  if (length <= 0 || length > room || !cache_key(module, options, entry->key))
    return false;
  length += sprintf(entry->path + length, "/%02d/" PREFIX, entry->key[0] % CACHE_FOLDERS);
  for (int i = 0; i < CACHE_KEY_BYTES; i++)
    length += sprintf(entry->path + length, "%02x", entry->key[i]);
  return true;
}

static void find_checksum(const cache_entry *entry, const header *h, const object_list *objects,
                          uint8_t *checksum) {
  llvm_blake3_hasher hasher;
  llvm_blake3_hasher_init_keyed(&hasher, entry->key);
  llvm_blake3_hasher_update(&hasher, h->sizes, sizeof h->sizes);
  EACH (object, *objects)
    llvm_blake3_hasher_update(&hasher, LLVMGetBufferStart(object), LLVMGetBufferSize(object));
  llvm_blake3_hasher_finalize(&hasher, checksum, LLVM_BLAKE3_OUT_LEN);
}

// Reading

static bool unpack(const cache_entry *entry, const header *h, size_t size, object_list *objects) {
  size_t at = sizeof *h;
  for (int i = 0; i < MAX_SHARDS && h->sizes[i] && h->sizes[i] <= size - at; at += h->sizes[i++])
    objects->at[objects->count++] =
        LLVMCreateMemoryBufferWithMemoryRangeCopy((const char *)h + at, h->sizes[i], "cached");
  uint8_t checksum[LLVM_BLAKE3_OUT_LEN];
  find_checksum(entry, h, objects, checksum);
  return at == size && memcmp(checksum, h->checksum, sizeof checksum) == 0;
}

static bool is_trusted(const struct stat *file) {
  return S_ISREG(file->st_mode) && file->st_uid == geteuid() &&
         !(file->st_mode & (S_IWGRP | S_IWOTH)) && file->st_size > (off_t)sizeof(header) &&
         file->st_size <= CACHE_FOLDER_BYTES;
}

bool cache_read(const cache_entry *entry, object_list *objects) {
  objects->count = 0;
  int file = open(entry->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (file < 0)
    return false;
  struct stat status;
  header *h = fstat(file, &status) == 0 && is_trusted(&status) ? malloc(status.st_size) : NULL;
  bool whole = h && read(file, h, status.st_size) == status.st_size &&
               unpack(entry, h, status.st_size, objects);
  if (whole)
    futimens(file, NULL);
  else
    objects_free(objects);
  free(h);
  close(file);
  return whole;
}

// Keeping to the limits

typedef struct {
  const char *name;
  struct stat status;
} listed_file;

static int newer_first(const void *x, const void *y) {
  struct timespec p = ((const listed_file *)x)->status.st_mtim;
  struct timespec q = ((const listed_file *)y)->status.st_mtim;
  if (p.tv_sec != q.tv_sec)
    return p.tv_sec < q.tv_sec ? 1 : -1;
  return (int)(q.tv_nsec - p.tv_nsec);
}

// An entry, or a temporary file that a process may have left when it was killed.
static bool is_ours(const char *name) {
  return strncmp(name, PREFIX, strlen(PREFIX)) == 0 &&
         strspn(name + strlen(PREFIX), "0123456789abcdef") == (size_t)2 * CACHE_KEY_BYTES;
}

static bool trim_listing(arena *a, void *listing) {
  int folder = dirfd(listing);
  LIST(listed_file) files = {0};
  struct stat status;
  for (const struct dirent *item; folder >= 0 && (item = readdir(listing));)
    if (is_ours(item->d_name) && fstatat(folder, item->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
      PUSH(a, files, (listed_file){text_format(a, "%s", item->d_name), status});
  if (files.count)
    qsort(files.at, (size_t)files.count, sizeof *files.at, newer_first);
  off_t bytes = 0;
  EACH (file, files) {
    bytes += file.status.st_size;
    if (bytes > CACHE_FOLDER_BYTES || file_at >= CACHE_FOLDER_ENTRIES)
      unlinkat(folder, file.name, 0);
  }
  return true;
}

static void trim(const char *folder) {
  DIR *listing = opendir(folder);
  if (!listing)
    return;
  arena_scope(trim_listing, listing);
  closedir(listing);
}

// Writing

static void create_parents(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, S_IRWXU);
  }
}

static bool write_all(int file, const void *bytes, size_t size) {
  return write(file, bytes, size) == (ssize_t)size;
}

// There is no fsync: what a crash leaves incomplete fails its checksum.
void cache_write(const cache_entry *entry, const object_list *objects) {
  header h = {0};
  size_t size = sizeof h;
  EACH (object, *objects) {
    h.sizes[object_at] = (uint32_t)LLVMGetBufferSize(object);
    size += LLVMGetBufferSize(object);
  }
  if (size > CACHE_FOLDER_BYTES)
    return;
  find_checksum(entry, &h, objects, h.checksum);

  char temporary[PATH_MAX + sizeof TEMPORARY_SUFFIX];
  (void)snprintf(temporary, sizeof temporary, "%s" TEMPORARY_SUFFIX, entry->path);
  create_parents(temporary);
  int file = mkostemp(temporary, O_CLOEXEC);
  if (file < 0)
    return;
  bool written = write_all(file, &h, sizeof h);
  EACH (object, *objects)
    written = written && write_all(file, LLVMGetBufferStart(object), LLVMGetBufferSize(object));
  if (close(file) != 0 || !written || rename(temporary, entry->path) != 0)
    unlink(temporary);
  *strrchr(temporary, '/') = '\0';
  trim(temporary);
}
