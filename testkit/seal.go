package testkit

import (
	"encoding/binary"
	"hash/crc32"
)

// SealModel returns a model file with a header and correct checksums around any body.
func SealModel(version, bits int, body []byte) []byte {
	order := binary.LittleEndian
	file := order.AppendUint32([]byte("\x89LPC\r\n\x1a\n"), uint32(version))
	file = order.AppendUint64(order.AppendUint32(file, uint32(bits)), uint64(len(body)))
	file = order.AppendUint32(file, crc32.ChecksumIEEE(file))
	return order.AppendUint32(append(file, body...), crc32.ChecksumIEEE(body))
}
