# frozen_string_literal: true

require "etc"

module Rubylab
  module Processes
    # Which parts of its files, such as the interpreter, a process has in memory. A fork starts without them, and would
    # look some megabytes smaller than a Ruby that was started. So it reads one byte of each part.
    module MappedFiles
      PAGE_BYTES = Etc.sysconf(Etc::SC_PAGESIZE).to_i #: Integer
      # With each page that is read, Linux maps the others of its stretch of this size.
      STRETCH_BYTES = 65_536
      MAPPING = %r{^(\h+)-(\h+) r\S+ \S+ \S+ \d+ +/}n #: Regexp
      # Each page has an entry of eight bytes in /proc/PID/pagemap. The top bit says that it is in memory.
      ENTRY_BYTES = 8

      #: () -> bool
      def self.known? = File.readable?("/proc/self/pagemap")

      # One address in each stretch.
      #: (Integer) -> Array[Integer]
      def self.addresses(pid)
        mappings = File.binread("/proc/#{pid}/maps").scan(MAPPING) #: Array[[String, String]]
        File.open("/proc/#{pid}/pagemap", "rb") do |pagemap|
          found = mappings.flat_map { |first, last| in_memory(pagemap, first.hex, last.hex) }
          found.uniq { |address| address / STRETCH_BYTES }
        end
      end

      #: (File, Integer, Integer) -> Array[Integer]
      def self.in_memory(pagemap, first, last)
        entries = pagemap.pread((last - first) / PAGE_BYTES * ENTRY_BYTES, first / PAGE_BYTES * ENTRY_BYTES)
        signed = entries.unpack("q*") #: Array[Integer]
        signed.each_with_index.filter_map { |entry, index| first + (index * PAGE_BYTES) if entry.negative? }
      end
      private_class_method :in_memory
    end
  end
end
