/* ranks: 1 2 */
/* also with: MPIGO_EAGER_LIMIT=0 */
/* Long messages go from one strided layout to another, and leave the gaps alone. */
#include "check.h"

enum { MOST = 3 << 17 };
static double out[2 * MOST], in[2 * MOST];

int main(void) {
    int ranks;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int rank = world_rank(), other = ranks - 1 - rank;
    for (int i = 0; i < 2 * MOST; i++) out[i] = i + 0.25 * rank;
    for (int n = 3; n <= MOST; n *= 2) {
        MPI_Datatype every_other, three_of_five;
        MPI_Type_vector(n, 1, 2, MPI_DOUBLE, &every_other);
        MPI_Type_vector(n / 3, 3, 5, MPI_DOUBLE, &three_of_five);
        MPI_Type_commit(&every_other);
        MPI_Type_commit(&three_of_five);
        for (int i = 0; i < 2 * n; i++) in[i] = -1;
        MPI_Sendrecv(out, 1, every_other, other, 0, in, 1, three_of_five, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; i < 2 * n; i++) {
            int sent = i / 5 * 3 + i % 5;
            CHECK(in[i] == (i % 5 < 3 && sent < n ? 2 * sent + 0.25 * other : -1));
        }
        MPI_Type_free(&every_other);
        MPI_Type_free(&three_of_five);
    }
    return finish();
}
