# frozen_string_literal: true

require "stringio"

module Rubylab
  module Toolchain
    # What some processes did with files and databases, from the record of Worker::Guard and from the access times.
    # Every path has its links resolved.
    class Footprint
      # Devices and the kernel's tables, which hold nobody's data. /dev/shm is a folder like any other.
      NO_FILE = %r{\A/(proc|sys|dev(?!/shm/))/}n #: Regexp

      # The files that Ruby compiled, all that were read in any way, and those that were written or removed.
      attr_reader :code, :read, :written #: Array[String]
      # What the guard did not let happen: "file" with a path, or "store" or "write" with a store's name.
      attr_reader :refusals #: Array[[String, String]]

      #: (String, ?AccessTimes?) -> void
      def initialize(record, times = nil)
        events = events_in(record).uniq.reject { |_, path| path.b.match?(NO_FILE) }.group_by(&:first)
        paths = ->(kind) { events[kind].to_a.map { |_, path| path.dup.force_encoding(Encoding::UTF_8) } } #: ^(Symbol) -> Array[String]
        read_by_any, written_by_any = times&.usage
        @code = paths.call(:code).select { |path| File.file?(path) }
        @read = code | paths.call(:read).select { |path| File.file?(path) } | read_by_any.to_a
        @written = paths.call(:written) | written_by_any.to_a
        @refusals = events[:refused].to_a.map { |_, kind, subject| [kind, subject] }
      end

      private

      # A process that was killed may have left half of its last one.
      #: (String) -> Array[untyped]
      def events_in(record)
        stream = StringIO.new(File.exist?(record) ? File.binread(record) : "")
        events = [] #: Array[untyped]
        events << Marshal.load(stream) until stream.eof? # rubocop:disable Security/MarshalLoad -- from our own guard
        events
      rescue EOFError, ArgumentError
        events.to_a
      end
    end
  end
end
