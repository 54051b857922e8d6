/* Wine 8 lacks this library, from which code written in Rust gets its random numbers. */
#include <windows.h>

#include <bcrypt.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
    return BCRYPT_SUCCESS(BCryptGenRandom(NULL, data, (ULONG) size, BCRYPT_USE_SYSTEM_PREFERRED_RNG));
}
