// The few calls of PMIx that a rank needs, with its types as its stable binary interface lays them out.
#include <stddef.h>
#include <stdint.h>

#define MPIGO_PMIX_WHOLE_JOB (UINT32_MAX - 1)

typedef struct {
    char job[256];
    uint32_t rank;
} mpigo_pmix_process;

// Returns NULL, or why the library is of no use.
const char *mpigo_pmix_load(const char *library);

// These return 0, or a status for mpigo_pmix_explain.
int mpigo_pmix_init(mpigo_pmix_process *self);
int mpigo_pmix_put(const char *key, const char *text);
int mpigo_pmix_fence(void);
// Sets *text, which the caller frees, to a value that is a text or a number.
int mpigo_pmix_get(const mpigo_pmix_process *owner, const char *key, char **text);
int mpigo_pmix_abort(int status);
int mpigo_pmix_finalize(void);

const char *mpigo_pmix_explain(int status);
