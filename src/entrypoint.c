#include <R_ext/Rdynload.h>

void R_init_leakguard_extendr(DllInfo *dll);
void leakguard_silence_panics(void);

void R_init_leakguard(DllInfo *dll) {
  R_init_leakguard_extendr(dll);
  leakguard_silence_panics();
}
