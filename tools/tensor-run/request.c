#include "request.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char REQUEST_HELP[] =
    "usage: tensor-run FILE [OPTION]...\n"
    "       tensor-run --expr TEXT [OPTION]...\n"
    "Compiles one function of FILE, or an expression, and runs it.\n"
    "\n"
    "  --entry NAME     the function (default: main)\n"
    "  --expr TEXT      such as 'tanh(I[0]) * 7**I[1]', or 'a * b' with --input a=X --input b=X\n"
    "  --input X        one for each argument: a .npy file, or a literal such as [[1,2],[3,4]]\n"
    "  --output F.npy   one for each result; without it, results are printed, one a line\n"
    "  --output F.png   writes that result as an image\n"
    "  --fortran-order  writes .npy files column-major\n"
    "  --grad 0,1       returns the results, then the first one's gradients for these arguments\n"
    "  --check-grads    compares those gradients, or else all, with finite differences\n"
    "  --saved          prints what the gradient saves for its backward sweep, and runs nothing\n"
    "  --memory-limit N reverses loops with the snapshots that fit a workspace of N bytes\n"
    "  --debug-nans     when a result holds a NaN, fails with the op that made it\n"
    "  --load-plugin F  adds the ops and passes of a shared library\n"
    "  --pass P[=OPTS]  runs a pass on the function, before --grad\n"
    "  --bench          prints the compile time and the run time in place of the results\n"
    "  --profile        prints each kernel's time, lines and share of the roofline in their place\n"
    "  --emit object    writes an object file to -o F, for any target, and runs nothing\n"
    "  -O0              compiles to plain loops, with no scheduling\n"
    "  --target T       keeps the code to the instructions of x86-64, avx2, avx512 or aarch64\n"
    "  --dump DIR       writes the program after each stage of the compiler\n"
    "  --help           prints this\n"
    "\n"
    "COTAN_NUM_THREADS sets the threads (default: the cores that the process may use).\n"
    "COTAN_TARGET sets the default target (default: cpu, all the instructions of this one).\n"
    "COTAN_CACHE_DIR moves the cache of compiled code (default: ~/.cache/cotan; empty: none).\n";

bool complain(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)fputs("tensor-run: error: ", stderr);
  (void)vfprintf(stderr, format, arguments);
  (void)fputc('\n', stderr);
  va_end(arguments);
  return false;
}

bool complain_of(const char *message) {
  if (!strstr(message, "error: "))
    return complain("%s", message);
  (void)fprintf(stderr, "%s\n", message);
  return false;
}

static bool parse_positions(arena *a, const char *text, request *parsed) {
  const char *at = text;
  for (char *end = NULL; isdigit((unsigned char)*at); at = end + 1 + strspn(end + 1, " ")) {
    PUSH(a, parsed->grad, strtoll(at, &end, 10));
    if (!*end)
      return true;
    if (*end != ',')
      break;
  }
  return complain("--grad takes positions of arguments, such as 0,1, not '%s'", text);
}

static bool parse_bytes(const char *text, size_t *bytes) {
  char *end = NULL;
  double number = strtod(text, &end);
  if (*end || !(number >= 1 && number < 0x1p63))
    return complain("--memory-limit takes a number of bytes, such as 50e6, not '%s'", text);
  *bytes = (size_t)number;
  return true;
}

static bool take_option(arena *a, int option, const char *word, request *parsed) {
  switch (option) {
  case 1:
    if (parsed->file)
      return complain("'%s' is a second file; each input needs its own --input", optarg);
    parsed->file = optarg;
    return true;
  case 'e':
    parsed->entry = optarg + (*optarg == '@');
    return true;
  case 'i':
    PUSH(a, parsed->inputs, optarg);
    return true;
  case 'w':
    PUSH(a, parsed->outputs, optarg);
    return true;
  case 'x':
    parsed->expression = optarg;
    return true;
  case 'l':
    PUSH(a, parsed->plugins, optarg);
    return true;
  case 'p':
    PUSH(a, parsed->passes, optarg);
    return true;
  case 's':
    return parsed->saved = true;
  case 'm':
    return parse_bytes(optarg, &parsed->options.memory_limit);
  case 'n':
    return parsed->options.debug_nans = true;
  case 'F':
    return parsed->fortran_order = true;
  case 'g':
    return parse_positions(a, optarg, parsed);
  case 'c':
    return parsed->check_grads = true;
  case 'b':
    return parsed->bench = true;
  case 'P':
    return parsed->options.profile = true;
  case 'E':
    parsed->emit = optarg;
    return strcmp(optarg, "object") == 0 || complain("--emit takes object, not '%s'", optarg);
  case 'o':
    parsed->emitted = optarg;
    return true;
  case 'h':
    return parsed->help = true;
  case 'O':
    parsed->options.oracle = true;
    return strcmp(optarg, "0") == 0 || complain("there is no -O%s, only -O0", optarg);
  case 'f':
    parsed->options.target = optarg;
    return true;
  case 'd':
    parsed->dump = optarg;
    return true;
  case ':':
    return complain("%s needs a value", word);
  default:
    return complain("unknown option '%s'; --help lists them", word);
  }
}

bool request_parse(arena *a, int argc, char **argv, request *parsed) {
  static const struct option options[] = {
      {"entry", required_argument, NULL, 'e'},
      {"input", required_argument, NULL, 'i'},
      {"output", required_argument, NULL, 'w'},
      {"grad", required_argument, NULL, 'g'},
      {"saved", no_argument, NULL, 's'},
      {"memory-limit", required_argument, NULL, 'm'},
      {"check-grads", no_argument, NULL, 'c'},
      {"bench", no_argument, NULL, 'b'},
      {"target", required_argument, NULL, 'f'},
      {"dump", required_argument, NULL, 'd'},
      {"expr", required_argument, NULL, 'x'},
      {"load-plugin", required_argument, NULL, 'l'},
      {"pass", required_argument, NULL, 'p'},
      {"debug-nans", no_argument, NULL, 'n'},
      {"fortran-order", no_argument, NULL, 'F'},
      {"profile", no_argument, NULL, 'P'},
      {"emit", required_argument, NULL, 'E'},
      {"help", no_argument, NULL, 'h'},
      {0},
  };
  *parsed = (request){.entry = "main", .options.cache = true};
  for (;;) {
    const char *word = argv[optind];
    int option = getopt_long(argc, argv, "-:hO:o:", options, NULL);
    if (option == -1)
      break;
    if (!take_option(a, option, word, parsed))
      return false;
  }
  // What follows "--".
  for (; optind < argc; optind++) {
    optarg = argv[optind];
    if (!take_option(a, 1, optarg, parsed))
      return false;
  }
  if (!parsed->emit != !parsed->emitted)
    return complain("--emit and -o go together; --output names a result's file");
  if (parsed->emit &&
      (parsed->outputs.count || parsed->check_grads || parsed->saved || parsed->bench ||
       parsed->options.profile || (parsed->inputs.count && !parsed->expression)))
    return complain("--emit runs nothing, so it takes no inputs, outputs or reports");
  if (parsed->bench && parsed->options.profile)
    return complain("give --bench or --profile, not both: the profile's timers take time");
  if (parsed->file && parsed->expression)
    return complain("give a file or --expr, not both");
  return parsed->file || parsed->expression || parsed->help ||
         complain("no file was given; --help shows the usage");
}
