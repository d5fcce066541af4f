// As much of libfabric's binary interface as mpigo uses, so that building needs none of its
// headers. Structures that libfabric allocates stop at the last member that is read here.
// testdata/abi.c holds each offset and value against the real headers.
#ifndef MPIGO_OFI_ABI_H
#define MPIGO_OFI_ABI_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/uio.h>

#define OFI_MSG (1ULL << 1)
#define OFI_RMA (1ULL << 2)
#define OFI_READ (1ULL << 8)
#define OFI_WRITE (1ULL << 9)
#define OFI_RECV (1ULL << 10)
#define OFI_SEND (1ULL << 11)
#define OFI_REMOTE_READ (1ULL << 12)
#define OFI_REMOTE_WRITE (1ULL << 13)
#define OFI_COMPLETION (1ULL << 24)
#define OFI_TRANSMIT_COMPLETE (1ULL << 27)
#define OFI_REMOTE_COMM (1ULL << 52)
#define OFI_PROV_ATTR_ONLY (1ULL << 54)
#define OFI_CONTEXT2 (1ULL << 52)
#define OFI_CONTEXT (1ULL << 59)
#define OFI_ORDER_WAW (1ULL << 4)
#define OFI_ORDER_SAW (1ULL << 7)
#define OFI_ORDER_SAS (1ULL << 8)
#define OFI_ADDR_UNSPEC UINT64_MAX

enum {
    OFI_MR_LOCAL = 1 << 2, OFI_MR_RAW = 1 << 3, OFI_MR_VIRT_ADDR = 1 << 4, OFI_MR_ALLOCATED = 1 << 5, OFI_MR_PROV_KEY = 1 << 6, OFI_MR_ENDPOINT = 1 << 9,
    OFI_EP_RDM = 3, OFI_THREAD_DOMAIN = 3, OFI_PROGRESS_MANUAL = 2, OFI_RM_ENABLED = 2, OFI_CQ_FORMAT_MSG = 2, OFI_ENABLE = 6,
    OFI_SOCKADDR = 1, OFI_SOCKADDR_IN = 2, OFI_SOCKADDR_IN6 = 3, OFI_EAVAIL = 259, OFI_ETRUNC = 265,
};

typedef void (*ofi_unused)(void);

// Transmit and receive attributes agree this far, but for the meaning of inject_size.
struct ofi_tx_attr {
    uint64_t caps, mode, op_flags, msg_order, comp_order;
    size_t inject_size, size;
};

struct ofi_ep_attr {
    int type;
    uint32_t protocol, protocol_version;
    size_t max_msg_size, msg_prefix_size, max_order_raw_size, max_order_war_size, max_order_waw_size;
};

struct ofi_domain_attr {
    void *domain;
    char *name;
    int threading, control_progress, data_progress, resource_mgmt, av_type, mr_mode;
    size_t mr_key_size;
};

struct ofi_fabric_attr {
    void *fabric;
    char *name, *prov_name;
};

struct ofi_info {
    struct ofi_info *next;
    uint64_t caps, mode;
    uint32_t addr_format;
    size_t src_addrlen, dest_addrlen;
    void *src_addr, *dest_addr, *handle;
    struct ofi_tx_attr *tx_attr, *rx_attr;
    struct ofi_ep_attr *ep_attr;
    struct ofi_domain_attr *domain_attr;
    struct ofi_fabric_attr *fabric_attr;
};

struct ofi_av_attr {
    int type, rx_ctx_bits;
    size_t count, ep_per_node;
    const char *name;
    void *map_addr;
    uint64_t flags;
};

struct ofi_cq_attr {
    size_t size;
    uint64_t flags;
    int format, wait_obj, signaling_vector, wait_cond;
    void *wait_set;
};

struct ofi_cq_msg_entry {
    uintptr_t op_context;
    uint64_t flags;
    size_t len;
};

struct ofi_cq_err_entry {
    uintptr_t op_context;
    uint64_t flags;
    size_t len;
    void *buf;
    uint64_t data, tag;
    size_t olen;
    int err, prov_errno;
    void *err_data;
    size_t err_data_size;
    uint64_t later_versions[4];
};

struct ofi_msg {
    const struct iovec *msg_iov;
    void **desc;
    size_t iov_count;
    uint64_t addr;
    void *context;
    uint64_t data;
};

// Every object starts with a fid, and goes on with its tables of operations.
struct ofi_fid {
    size_t fclass;
    void *context;
    struct ofi_ops {
        size_t size;
        int (*close)(void *fid);
        int (*bind)(void *fid, void *other, uint64_t flags);
        int (*control)(void *fid, int command, void *argument);
    } *ops;
};

struct ofi_fid_mr {
    struct ofi_fid fid;
    void *mem_desc;
    uint64_t key;
};

struct ofi_fid_av {
    struct ofi_fid fid;
    struct ofi_ops_av {
        size_t size;
        int (*insert)(void *av, const void *addresses, size_t count, uint64_t *handles, uint64_t flags, void *context);
    } *ops;
};

struct ofi_fid_cq {
    struct ofi_fid fid;
    struct ofi_ops_cq {
        size_t size;
        ssize_t (*read)(void *cq, void *entries, size_t count);
        ofi_unused readfrom;
        ssize_t (*readerr)(void *cq, struct ofi_cq_err_entry *entry, uint64_t flags);
    } *ops;
};

struct ofi_fid_ep {
    struct ofi_fid fid;
    void *ops;
    struct ofi_ops_cm {
        size_t size;
        ofi_unused setname;
        int (*getname)(void *ep, void *address, size_t *length);
    } *cm;
    struct ofi_ops_msg {
        size_t size;
        ssize_t (*recv)(void *ep, void *buffer, size_t length, void *desc, uint64_t source, void *context);
        ofi_unused recvv, recvmsg;
        ssize_t (*send)(void *ep, const void *buffer, size_t length, void *desc, uint64_t destination, void *context);
        ofi_unused sendv;
        ssize_t (*sendmsg)(void *ep, const struct ofi_msg *message, uint64_t flags);
        ssize_t (*inject)(void *ep, const void *buffer, size_t length, uint64_t destination);
    } *msg;
    struct ofi_ops_rma {
        size_t size;
        ssize_t (*read)(void *ep, void *buffer, size_t length, void *desc, uint64_t source, uint64_t address, uint64_t key, void *context);
        ofi_unused readv, readmsg;
        ssize_t (*write)(void *ep, const void *buffer, size_t length, void *desc, uint64_t destination, uint64_t address, uint64_t key, void *context);
        ofi_unused writev, writemsg;
        ssize_t (*inject)(void *ep, const void *buffer, size_t length, uint64_t destination, uint64_t address, uint64_t key);
    } *rma;
};

struct ofi_fid_domain {
    struct ofi_fid fid;
    struct ofi_ops_domain {
        size_t size;
        int (*av_open)(void *domain, struct ofi_av_attr *attributes, struct ofi_fid_av **av, void *context);
        int (*cq_open)(void *domain, struct ofi_cq_attr *attributes, struct ofi_fid_cq **cq, void *context);
        int (*endpoint)(void *domain, struct ofi_info *info, struct ofi_fid_ep **ep, void *context);
    } *ops;
    struct ofi_ops_mr {
        size_t size;
        int (*reg)(void *domain, const void *buffer, size_t length, uint64_t access, uint64_t offset, uint64_t key,
                   uint64_t flags, struct ofi_fid_mr **mr, void *context);
    } *mr;
};

struct ofi_fid_fabric {
    struct ofi_fid fid;
    struct ofi_ops_fabric {
        size_t size;
        int (*domain)(void *fabric, struct ofi_info *info, struct ofi_fid_domain **domain, void *context);
    } *ops;
};

#endif
