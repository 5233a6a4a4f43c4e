// SPDX-License-Identifier: GPL-2.0-only
#include "capture/drain.h"

#include <sys/ioctl.h>

#include "capture/module.h"

static bool store_sealed(const struct drain *drain, const struct iolat_seal *seal, GError **error)
{
	/* The size is a generous bound, and pages that are never written cost nothing. */
	g_autofree void *records = g_malloc(seal->read_size);
	struct iolat_read read = { .buffer = (uintptr_t)records, .size = seal->read_size };

	if (ioctl(drain->device, IOLAT_IOC_READ, &read))
		return module_failed("hand over an interval", error);
	store_begin_interval(drain->writer, seal->start_ns, seal->end_ns);
	decoder_take_records(drain->decoder, records, read.size);
	if (!channel_fetch_events(drain->channel, decoder_take_event, drain->decoder, error))
		return false;
	binaries_end_drain(drain->binaries);
	if (ioctl(drain->device, IOLAT_IOC_RELEASE))
		return module_failed("free an interval", error);
	return store_end_interval(drain->writer, error);
}

bool drain_interval(const struct drain *drain, bool final, GError **error)
{
	struct iolat_seal seal = { .flags = final ? IOLAT_SEAL_FINAL : 0 };

	if (ioctl(drain->device, IOLAT_IOC_SEAL, &seal))
		return module_failed("end an interval", error);
	/* The module finishes the walks that waited for a table as it hands them over. */
	return binaries_send_tables(drain->binaries, false, error) &&
	       store_sealed(drain, &seal, error);
}
