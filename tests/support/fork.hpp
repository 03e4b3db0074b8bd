#pragma once
// Defines LIMPID_TEST_FORK where a test can fork while other threads run.

// ThreadSanitizer and AddressSanitizer have locks of their own, which a forked child can find held.
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
#define LIMPID_TEST_SANITIZED
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer) || __has_feature(address_sanitizer)
#define LIMPID_TEST_SANITIZED
#endif
#endif

#if (defined(__unix__) || defined(__APPLE__)) && !defined(__EMSCRIPTEN__) && !defined(LIMPID_TEST_SANITIZED)
#define LIMPID_TEST_FORK
#include <sys/wait.h>
#include <unistd.h>
#endif
