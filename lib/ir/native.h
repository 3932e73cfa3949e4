// Pointers, memory and functions, in the LLVM dialect.
#ifndef COTAN_IR_NATIVE_H
#define COTAN_IR_NATIVE_H

#include "ir/arith.h"

enum { CACHE_LINE_BYTES = 64 };

#define IR_NONE ((ir_value){0})

ir_type ir_pointer_type(const ir_builder *b);
// pointer + count elements. A vector of counts gives a vector of pointers.
ir_value ir_offset(ir_builder *b, ir_value pointer, ir_type element, ir_value count);
ir_value ir_offset_bytes(ir_builder *b, ir_value pointer, ir_value bytes);

// An address is aligned to one element. A vector of addresses gathers or scatters. `mask` is a
// vector of the lanes to touch, or IR_NONE for all; the others read as 0.
ir_value ir_load(ir_builder *b, ir_type type, ir_value address, ir_value mask);
// A scalar that something outside the program may change.
ir_value ir_load_volatile(ir_builder *b, ir_type type, ir_value address);
void ir_store(ir_builder *b, ir_value value, ir_value address, ir_value mask);
// Stores a vector past the caches where `streams` holds and its address is aligned to a line.
// Another thread may not see it until ir_await_stores.
void ir_store_streaming(ir_builder *b, ir_value value, ir_value address, ir_value streams);
void ir_await_stores(ir_builder *b);
// Adds one to an i64 that threads share, and gives what it was. It orders no other access.
ir_value ir_claim(ir_builder *b, ir_value address);
// Keeps LLVM from moving an access across this point, and costs no instruction.
void ir_keep_order(ir_builder *b);
// Starts to fetch a line into the L2 cache. Any address will do.
void ir_prefetch(ir_builder *b, ir_value address);
// A load of memory that has not changed since the last fence (see ir_pure_read).
ir_value ir_read(ir_builder *b, ir_type type, ir_value address, ir_value mask);
// Item `i` of an array that never changes.
ir_value ir_read_item(ir_builder *b, ir_type type, ir_value array, int64_t i);
void ir_copy_bytes(ir_builder *b, ir_value to, ir_value from, ir_value bytes);

// An array of these values, 8 bytes apart, in the frame of the function that the builder is in.
ir_value ir_stack_of(ir_builder *b, ir_values values);
// Adds a constant to the module, and gives its address: a dense tensor, or a C string.
ir_value ir_global(ir_builder *b, const char *name, ir_attr dense);
ir_value ir_global_text(ir_builder *b, const char *name, const char *text);

// Adds a function to the module, and returns its empty entry block. A null `result` means void.
ir_block ir_native_function(ir_builder *b, const char *name, bool exported, ir_types arguments,
                            ir_type result);
// Exports a function or global of another module, and declares it where the builder is.
void ir_import(ir_builder *b, ir_op symbol);
// The name of the function or global that an op refers to, or null.
const char *ir_referenced_symbol(ir_op op);
ir_value ir_address_of(ir_builder *b, const char *name);
// Calls a function that returns nothing.
void ir_call(ir_builder *b, ir_value function, ir_values arguments);
// Calls a function from outside the module, whose result follows from its arguments alone.
ir_value ir_call_library(ir_builder *b, const char *name, ir_values arguments, ir_type result);

// Closes a function whose body was written with values of the builder's own function: stores them
// in an array, which it returns, and makes the body load them through its first argument.
ir_value ir_capture(ir_builder *b, ir_block body);

#endif
