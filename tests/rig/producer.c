/* A GenTL producer for the tests, over libaravis.
 *
 * No package ships a GigE producer, so this one lets harvesters speak real GigE Vision to the emulated
 * camera. It has one system, one interface, and at most one open device with one stream, so each handle is
 * only the address of a marker. Names and numbers are those of the GenTL 1.5 standard.
 *
 * RIG_PRODUCER_FAULT=crash makes it die while opening a device, as some vendors' producers do.
 */
#include <arv.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>

typedef int32_t Status;
typedef void *Handle;

enum {
    OK = 0, NOT_IMPLEMENTED = -1003, IN_USE = -1004, ACCESS_DENIED = -1005, INVALID_HANDLE = -1006,
    INVALID_ID = -1007, IO_ERROR = -1010, TIMEOUT = -1011, NOT_AVAILABLE = -1014, TOO_SMALL = -1016,
    INVALID_INDEX = -1017,
};
enum { AS_STRING = 1, AS_INT32 = 5, AS_UINT64 = 8, AS_POINTER = 10, AS_BOOL = 11, AS_SIZE = 12 };

static char system_marker, interface_marker, device_marker, camera_port, stream_marker, event_marker;
static ArvDevice *device;
static char *device_id;
static ArvStream *stream;
static GList *buffers;

typedef struct {
    ArvBuffer *image;
    void *memory, *context;
    size_t size;
    gboolean is_queued;
} Buffer;

/* ---- Errors, and answers to the many "get info" calls ---- */

static Status last_status;
static char last_message[256];

static Status fail(Status status, const char *message)
{
    g_strlcpy(last_message, message, sizeof last_message);
    return last_status = status;
}

static Status fail_with(GError *error)
{
    fail(IO_ERROR, error ? error->message : "no answer");
    g_clear_error(&error);
    return IO_ERROR;
}

/* The caller asks once without memory to learn the size, and then again. */
typedef struct {
    int32_t *type;
    void *memory;
    size_t *size;
} Reply;

#define REPLY_PARAMETERS int32_t *type, void *memory, size_t *size
#define REPLY ((Reply){type, memory, size})

static Status give(Reply reply, int32_t type, const void *value, size_t size)
{
    if (reply.memory && *reply.size < size)
        return fail(TOO_SMALL, "the reply does not fit");
    if (reply.memory)
        memcpy(reply.memory, value, size);
    if (reply.type)
        *reply.type = type;
    *reply.size = size;
    return OK;
}

static Status give_text(Reply reply, const char *text) { return give(reply, AS_STRING, text, strlen(text) + 1); }
static Status give_int(Reply reply, int32_t value) { return give(reply, AS_INT32, &value, sizeof value); }
static Status give_long(Reply reply, uint64_t value) { return give(reply, AS_UINT64, &value, sizeof value); }
static Status give_size(Reply reply, size_t value) { return give(reply, AS_SIZE, &value, sizeof value); }
static Status give_flag(Reply reply, uint8_t value) { return give(reply, AS_BOOL, &value, sizeof value); }
static Status give_pointer(Reply reply, void *value) { return give(reply, AS_POINTER, &value, sizeof value); }
static Status give_id(char *memory, size_t *size, const char *id) { return give_text((Reply){NULL, memory, size}, id); }
static Status give_handle(Handle *out, void *marker) { *out = marker; return OK; }
static Status give_count(uint32_t *out, uint32_t count) { *out = count; return OK; }
static Status unknown(void) { return fail(NOT_IMPLEMENTED, "not implemented"); }

/* ---- The library, the system and the interface ---- */

Status GCInitLib(void)
{
    arv_disable_interface("USB3Vision");
    return OK;
}

Status GCGetLastError(Status *status, char *text, size_t *size)
{
    *status = last_status;
    return give_id(text, size, last_message);
}

Status GCGetInfo(int32_t question, REPLY_PARAMETERS)
{
    enum { TRANSPORT = 4, LAST_TEXT = 7 };
    if (question > LAST_TEXT)
        return unknown();
    return give_text(REPLY, question == TRANSPORT ? "GEV" : "thermogui test producer");
}

Status TLOpen(Handle *out) { return give_handle(out, &system_marker); }
Status TLGetInfo(Handle system, int32_t question, REPLY_PARAMETERS) { return GCGetInfo(question, type, memory, size); }
Status TLGetNumInterfaces(Handle system, uint32_t *count) { return give_count(count, 1); }
Status TLGetInterfaceID(Handle system, uint32_t index, char *id, size_t *size) { return give_id(id, size, "GEV"); }
Status TLGetInterfaceInfo(Handle system, const char *id, int32_t question, REPLY_PARAMETERS) { return give_text(REPLY, "GEV"); }
Status TLOpenInterface(Handle system, const char *id, Handle *out) { return give_handle(out, &interface_marker); }
Status IFGetInfo(Handle interface, int32_t question, REPLY_PARAMETERS) { return give_text(REPLY, "GEV"); }
Status IFGetParentTL(Handle interface, Handle *out) { return give_handle(out, &system_marker); }
Status IFGetNumDevices(Handle interface, uint32_t *count) { return give_count(count, arv_get_n_devices()); }

Status IFUpdateDeviceList(Handle interface, uint8_t *has_changed, uint64_t timeout_ms)
{
    arv_update_device_list();
    if (has_changed)
        *has_changed = TRUE;
    return OK;
}

Status IFGetDeviceID(Handle interface, uint32_t index, char *id, size_t *size)
{
    if (index >= arv_get_n_devices())
        return fail(INVALID_INDEX, "no such device");
    return give_id(id, size, arv_get_device_id(index));
}

Status IFGetDeviceInfo(Handle interface, const char *id, int32_t question, REPLY_PARAMETERS)
{
    enum { ID, VENDOR, MODEL, TRANSPORT, DISPLAY_NAME, ACCESS, SERIAL = 7, READ_WRITE = 1 };
    unsigned index = 0;
    while (index < arv_get_n_devices() && strcmp(id, arv_get_device_id(index)) != 0)
        index++;
    if (index == arv_get_n_devices())
        return fail(INVALID_ID, "no such device");

    switch (question) {
    case ID:
    case DISPLAY_NAME: return give_text(REPLY, id);
    case VENDOR:       return give_text(REPLY, arv_get_device_vendor(index));
    case MODEL:        return give_text(REPLY, arv_get_device_model(index));
    case SERIAL:       return give_text(REPLY, arv_get_device_serial_nbr(index));
    case TRANSPORT:    return give_text(REPLY, "GEV");
    case ACCESS:       return give_int(REPLY, READ_WRITE);
    default:           return unknown();
    }
}

/* ---- The device ---- */

Status IFOpenDevice(Handle interface, const char *id, int32_t access, Handle *out)
{
    GError *error = NULL;
    if (g_strcmp0(g_getenv("RIG_PRODUCER_FAULT"), "crash") == 0)
        raise(SIGSEGV);
    if (device)
        return fail(IN_USE, "one device at a time");
    device = arv_open_device(id, &error);
    if (!device)
        return fail_with(error);

    ArvGvDevice *gige = ARV_GV_DEVICE(device);
    if (!arv_gv_device_is_controller(gige)) {
        g_clear_object(&device);
        return fail(ACCESS_DENIED, "the camera has another controller");
    }
    /* Packet size is for the product to get right, and a plain socket needs no privileges. */
    arv_gv_device_set_packet_size_adjustment(gige, ARV_GV_PACKET_SIZE_ADJUSTMENT_NEVER);
    arv_gv_device_set_stream_options(gige, ARV_GV_STREAM_OPTION_PACKET_SOCKET_DISABLED);
    g_free(device_id);
    device_id = g_strdup(id);
    return give_handle(out, &device_marker);
}

Status DevGetInfo(Handle handle, int32_t question, REPLY_PARAMETERS) { return IFGetDeviceInfo(NULL, device_id, question, type, memory, size); }
Status DevGetParentIF(Handle handle, Handle *out) { return give_handle(out, &interface_marker); }
Status DevGetPort(Handle handle, Handle *out) { return give_handle(out, &camera_port); }
Status DevGetNumDataStreams(Handle handle, uint32_t *count) { return give_count(count, 1); }
Status DevGetDataStreamID(Handle handle, uint32_t index, char *id, size_t *size) { return give_id(id, size, "stream"); }
Status DevOpenDataStream(Handle handle, const char *id, Handle *out) { return give_handle(out, &stream_marker); }

Status DevClose(Handle handle)
{
    g_clear_object(&stream);
    g_clear_object(&device);
    return OK;
}

/* ---- Ports. harvesters expects a node map on every module, so all but the camera's serve a blank one. ---- */

static const char BLANK_MAP[] =
    "<?xml version=\"1.0\"?>"
    "<RegisterDescription xmlns=\"http://www.genicam.org/GenApi/Version_1_1\" ModelName=\"Blank\""
    " VendorName=\"thermogui\" StandardNameSpace=\"None\" SchemaMajorVersion=\"1\" SchemaMinorVersion=\"1\""
    " SchemaSubMinorVersion=\"0\" MajorVersion=\"1\" MinorVersion=\"0\" SubMinorVersion=\"0\""
    " ProductGuid=\"7e570000-0000-0000-0000-000000000001\" VersionGuid=\"7e570000-0000-0000-0000-000000000002\">"
    "<Category Name=\"Root\"/><Port Name=\"Module\"/></RegisterDescription>";

Status GCGetPortInfo(Handle port, int32_t question, REPLY_PARAMETERS)
{
    enum { IS_LITTLE_ENDIAN = 5, IS_BIG_ENDIAN, CAN_READ, CAN_WRITE, IS_UNAVAILABLE, IS_UNIMPLEMENTED };
    if (question >= IS_LITTLE_ENDIAN && question <= IS_UNIMPLEMENTED)
        return give_flag(REPLY, question == IS_BIG_ENDIAN || question == CAN_READ || question == CAN_WRITE);
    return give_text(REPLY, port == &camera_port ? "Device" : "Module");
}

Status GCReadPort(Handle port, uint64_t address, void *memory, size_t *size)
{
    GError *error = NULL;
    if (port != &camera_port) {
        if (address + *size > sizeof BLANK_MAP)
            return fail(INVALID_INDEX, "past the end of the node map");
        memcpy(memory, BLANK_MAP + address, *size);
        return OK;
    }
    if (!device)
        return fail(INVALID_HANDLE, "the device is closed");
    size_t whole_words = (*size + 3) / 4 * 4; /* GigE Vision reads nothing smaller */
    g_autofree void *words = g_malloc(whole_words);
    if (!arv_device_read_memory(device, address, whole_words, words, &error))
        return fail_with(error);
    memcpy(memory, words, *size);
    return OK;
}

Status GCWritePort(Handle port, uint64_t address, void *memory, size_t *size)
{
    GError *error = NULL;
    if (port != &camera_port || !device)
        return fail(INVALID_HANDLE, "not an open camera's port");
    return arv_device_write_memory(device, address, *size, memory, &error) ? OK : fail_with(error);
}

Status GCGetPortURL(Handle port, char *text, size_t *size)
{
    enum { FIRST_URL_REGISTER = 0x200, URL_BYTES = 512 };
    char url[URL_BYTES + 1] = "";
    size_t length = URL_BYTES;
    if (port != &camera_port)
        g_snprintf(url, sizeof url, "local:blank.xml;0;%zx", strlen(BLANK_MAP));
    else if (GCReadPort(port, FIRST_URL_REGISTER, url, &length) != OK)
        return last_status;
    return give_id(text, size, url);
}

Status GCGetNumPortURLs(Handle port, uint32_t *count) { return give_count(count, 1); }

Status GCGetPortURLInfo(Handle port, uint32_t index, int32_t question, REPLY_PARAMETERS)
{
    enum { URL };
    if (question != URL)
        return unknown();
    if (type)
        *type = AS_STRING;
    return GCGetPortURL(port, memory, size);
}

/* ---- The stream. harvesters owns the memory, and Aravis fills it. ---- */

Status DSGetParentDev(Handle handle, Handle *out) { return give_handle(out, &device_marker); }

Status DSAnnounceBuffer(Handle handle, void *memory, size_t size, void *context, Handle *out)
{
    Buffer *buffer = g_new(Buffer, 1);
    *buffer = (Buffer){arv_buffer_new_full(size, memory, buffer, NULL), memory, context, size, FALSE};
    buffers = g_list_append(buffers, buffer);
    return give_handle(out, buffer);
}

Status DSRevokeBuffer(Handle handle, Buffer *buffer, void **memory, void **context)
{
    if (!g_list_find(buffers, buffer))
        return fail(INVALID_HANDLE, "no such buffer");
    if (memory)
        *memory = buffer->memory;
    if (context)
        *context = buffer->context;
    buffers = g_list_remove(buffers, buffer);
    g_object_unref(buffer->image);
    g_free(buffer);
    return OK;
}

static void hand_to_aravis(gpointer item, gpointer unused)
{
    Buffer *buffer = item;
    if (stream && buffer->is_queued)
        arv_stream_push_buffer(stream, g_object_ref(buffer->image));
}

Status DSQueueBuffer(Handle handle, Buffer *buffer)
{
    if (!g_list_find(buffers, buffer) || buffer->is_queued)
        return fail(INVALID_HANDLE, "revoked, or queued already");
    buffer->is_queued = TRUE;
    hand_to_aravis(buffer, NULL);
    return OK;
}

Status DSStartAcquisition(Handle handle, int32_t flags, uint64_t frames)
{
    GError *error = NULL;
    stream = arv_device_create_stream(device, NULL, NULL, &error);
    if (!stream)
        return fail_with(error);
    /* On loopback a whole frame arrives at once, so the socket must hold several. */
    g_object_set(stream, "socket-buffer", ARV_GV_STREAM_SOCKET_BUFFER_FIXED, "socket-buffer-size", 8 << 20, NULL);
    g_list_foreach(buffers, hand_to_aravis, NULL);
    return OK;
}

Status DSStopAcquisition(Handle handle, int32_t flags)
{
    g_clear_object(&stream);
    return OK;
}

Status DSGetInfo(Handle handle, int32_t question, REPLY_PARAMETERS)
{
    enum { ID, ANNOUNCED = 3, IS_GRABBING = 8, DEFINES_PAYLOAD_SIZE, TRANSPORT, FEWEST_BUFFERS = 12, ALIGNMENT };
    switch (question) {
    case ID:                   return give_text(REPLY, "stream");
    case TRANSPORT:            return give_text(REPLY, "GEV");
    case ANNOUNCED:            return give_size(REPLY, g_list_length(buffers));
    case IS_GRABBING:          return give_flag(REPLY, stream != NULL);
    case DEFINES_PAYLOAD_SIZE: return give_flag(REPLY, FALSE);
    case FEWEST_BUFFERS:
    case ALIGNMENT:            return give_size(REPLY, 1);
    default:                   return unknown();
    }
}

Status DSGetBufferID(Handle handle, uint32_t index, Handle *out)
{
    Buffer *buffer = g_list_nth_data(buffers, index);
    return buffer ? give_handle(out, buffer) : fail(INVALID_INDEX, "no such buffer");
}

Status DSGetBufferInfo(Handle handle, Buffer *buffer, int32_t question, REPLY_PARAMETERS)
{
    enum {
        MEMORY, SIZE, CONTEXT, TIMESTAMP, IS_QUEUED = 5, IS_INCOMPLETE = 7, SIZE_FILLED = 9, WIDTH, HEIGHT,
        FRAME_ID = 16, PAYLOAD_TYPE = 19, PIXEL_FORMAT, HAS_CHUNKS = 30, IMAGE_PAYLOAD = 1,
    };
    if (!g_list_find(buffers, buffer))
        return fail(INVALID_HANDLE, "no such buffer");
    ArvBuffer *image = buffer->image;
    gboolean is_complete = arv_buffer_get_status(image) == ARV_BUFFER_STATUS_SUCCESS;
    if (!is_complete && (question == WIDTH || question == HEIGHT || question == PIXEL_FORMAT))
        return fail(NOT_AVAILABLE, "the frame is incomplete");

    switch (question) {
    case MEMORY:        return give_pointer(REPLY, buffer->memory);
    case CONTEXT:       return give_pointer(REPLY, buffer->context);
    case SIZE:
    case SIZE_FILLED:   return give_size(REPLY, buffer->size);
    case TIMESTAMP:     return give_long(REPLY, arv_buffer_get_timestamp(image));
    case IS_QUEUED:     return give_flag(REPLY, buffer->is_queued);
    case IS_INCOMPLETE: return give_flag(REPLY, !is_complete);
    case WIDTH:         return give_size(REPLY, arv_buffer_get_image_width(image));
    case HEIGHT:        return give_size(REPLY, arv_buffer_get_image_height(image));
    case FRAME_ID:      return give_long(REPLY, arv_buffer_get_frame_id(image));
    case PAYLOAD_TYPE:  return give_size(REPLY, IMAGE_PAYLOAD);
    case PIXEL_FORMAT:  return give_long(REPLY, arv_buffer_get_image_pixel_format(image));
    case HAS_CHUNKS:    return give_flag(REPLY, FALSE);
    default:            return unknown();
    }
}

/* ---- The one event: a new buffer ---- */

typedef struct {
    Buffer *buffer;
    void *context;
} NewBuffer;

Status GCRegisterEvent(Handle source, int32_t kind, Handle *out)
{
    enum { NEW_BUFFER = 1 };
    return source == &stream_marker && kind == NEW_BUFFER ? give_handle(out, &event_marker) : unknown();
}

Status EventGetInfo(Handle event, int32_t question, REPLY_PARAMETERS)
{
    enum { KIND, WAITING, FIRED, NEW_BUFFER = 1 };
    switch (question) {
    case KIND:    return give_int(REPLY, NEW_BUFFER);
    case WAITING: return give_size(REPLY, 0);
    case FIRED:   return give_long(REPLY, 0);
    default:      return give_size(REPLY, sizeof(NewBuffer));
    }
}

Status EventGetData(Handle event, void *memory, size_t *size, uint64_t timeout_ms)
{
    ArvBuffer *image = stream ? arv_stream_timeout_pop_buffer(stream, 1000 * MIN(timeout_ms, 60000)) : NULL;
    if (!image)
        return fail(TIMEOUT, "no frame");
    Buffer *buffer = (Buffer *)arv_buffer_get_user_data(image);
    buffer->is_queued = FALSE;
    g_object_unref(image);
    return give((Reply){NULL, memory, size}, 0, &(NewBuffer){buffer, buffer->context}, sizeof(NewBuffer));
}

/* ---- Calls with nothing to do here, and calls that a loader looks for and harvesters never needs ---- */

#define SUCCEEDS(name) Status name() { return OK; }
SUCCEEDS(GCCloseLib) SUCCEEDS(TLClose) SUCCEEDS(TLUpdateInterfaceList) SUCCEEDS(IFClose) SUCCEEDS(DSClose)
SUCCEEDS(DSFlushQueue) SUCCEEDS(GCUnregisterEvent) SUCCEEDS(EventFlush) SUCCEEDS(EventKill)

#define ABSENT(name) Status name() { return unknown(); }
ABSENT(GCReadPortStacked) ABSENT(GCWritePortStacked) ABSENT(EventGetDataInfo) ABSENT(DSAllocAndAnnounceBuffer)
ABSENT(DSGetBufferChunkData) ABSENT(DSGetNumBufferParts) ABSENT(DSGetBufferPartInfo)
