// Compiles only if abi.h agrees with libfabric's own headers.
#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>

#include "../abi.h"

#define VALUE(name) _Static_assert((uint64_t)OFI_##name == (uint64_t)FI_##name, #name);
#define SAME(ours, theirs, member)                                                                  \
    _Static_assert(offsetof(struct ours, member) == offsetof(struct theirs, member) &&              \
                       sizeof ((struct ours *)0)->member == sizeof ((struct theirs *)0)->member,    \
                   #theirs "." #member);
#define MEMBER(type, member) SAME(ofi_##type, fi_##type, member)
#define OBJECT(type, member) SAME(ofi_##type, type, member)
#define ROOM(type) _Static_assert(sizeof(struct ofi_##type) >= sizeof(struct fi_##type), #type);

VALUE(READ) VALUE(WRITE) VALUE(REMOTE_READ) VALUE(REMOTE_WRITE)
VALUE(MSG) VALUE(RMA) VALUE(RECV) VALUE(SEND) VALUE(COMPLETION) VALUE(TRANSMIT_COMPLETE)
VALUE(REMOTE_COMM) VALUE(CONTEXT2) VALUE(CONTEXT) VALUE(ORDER_SAS) VALUE(ORDER_SAW) VALUE(ORDER_WAW)
VALUE(ADDR_UNSPEC) VALUE(MR_LOCAL) VALUE(MR_RAW) VALUE(MR_VIRT_ADDR)
VALUE(MR_ALLOCATED) VALUE(MR_PROV_KEY) VALUE(MR_ENDPOINT) VALUE(EP_RDM) VALUE(THREAD_DOMAIN) VALUE(PROGRESS_MANUAL)
VALUE(RM_ENABLED) VALUE(CQ_FORMAT_MSG) VALUE(ENABLE) VALUE(SOCKADDR) VALUE(SOCKADDR_IN) VALUE(SOCKADDR_IN6) VALUE(EAVAIL)
VALUE(ETRUNC)
VALUE(PROV_ATTR_ONLY)
ROOM(av_attr) ROOM(cq_attr) ROOM(cq_msg_entry) ROOM(cq_err_entry) ROOM(msg)
MEMBER(tx_attr, op_flags) MEMBER(tx_attr, msg_order) MEMBER(tx_attr, inject_size) MEMBER(tx_attr, size)
MEMBER(ep_attr, type) MEMBER(ep_attr, max_msg_size) MEMBER(ep_attr, max_order_waw_size)
MEMBER(domain_attr, name) MEMBER(domain_attr, threading) MEMBER(domain_attr, control_progress) MEMBER(domain_attr, data_progress)
MEMBER(domain_attr, resource_mgmt) MEMBER(domain_attr, av_type) MEMBER(domain_attr, mr_mode) MEMBER(domain_attr, mr_key_size)
MEMBER(fabric_attr, prov_name)
MEMBER(info, next) MEMBER(info, caps) MEMBER(info, mode) MEMBER(info, addr_format) MEMBER(info, src_addrlen)
MEMBER(info, src_addr) MEMBER(info, tx_attr) MEMBER(info, rx_attr) MEMBER(info, ep_attr) MEMBER(info, domain_attr)
MEMBER(info, fabric_attr)
MEMBER(av_attr, type) MEMBER(av_attr, count)
MEMBER(cq_attr, size) MEMBER(cq_attr, format)
MEMBER(cq_msg_entry, op_context) MEMBER(cq_msg_entry, len)
MEMBER(cq_err_entry, op_context) MEMBER(cq_err_entry, err)
MEMBER(msg, msg_iov) MEMBER(msg, desc) MEMBER(msg, iov_count) MEMBER(msg, addr) MEMBER(msg, context)
MEMBER(ops, close) MEMBER(ops, bind) MEMBER(ops, control)
MEMBER(ops_av, insert)
MEMBER(ops_cq, read) MEMBER(ops_cq, readerr)
MEMBER(ops_cm, getname)
MEMBER(ops_msg, recv) MEMBER(ops_msg, send) MEMBER(ops_msg, sendmsg) MEMBER(ops_msg, inject)
MEMBER(ops_rma, read) MEMBER(ops_rma, write) MEMBER(ops_rma, inject)
MEMBER(ops_domain, av_open) MEMBER(ops_domain, cq_open) MEMBER(ops_domain, endpoint)
MEMBER(ops_mr, reg)
MEMBER(ops_fabric, domain)
SAME(ofi_tx_attr, fi_rx_attr, msg_order) SAME(ofi_tx_attr, fi_rx_attr, size)
OBJECT(fid, ops) OBJECT(fid_mr, mem_desc) OBJECT(fid_mr, key) OBJECT(fid_av, ops) OBJECT(fid_cq, ops) OBJECT(fid_ep, cm)
OBJECT(fid_ep, msg) OBJECT(fid_ep, rma) OBJECT(fid_domain, ops) OBJECT(fid_domain, mr) OBJECT(fid_fabric, ops)
