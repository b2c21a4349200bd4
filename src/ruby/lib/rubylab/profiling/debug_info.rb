# frozen_string_literal: true

require_relative "../toolchain/shell"

module Rubylab
  module Profiling
    # Asks a library's debug information which source lines, and which inlined functions, lie at its addresses.
    module DebugInfo
      TOOLS = %w[addr2line x86_64-conda-linux-gnu-addr2line aarch64-conda-linux-gnu-addr2line].freeze #: Array[String]
      ADDRESSES_AT_ONCE = 5000

      # For each address, its functions from the innermost out. Empty for a library that was built without -g.
      #: (String, Array[String]) -> Hash[String, Array[source_frame]]
      def self.look_up(library, addresses)
        tool = TOOLS.filter_map { |name| Toolchain::Shell.which(name) }.first
        return {} unless tool && File.file?(library) && File.binread(library).include?(".debug_info\0")

        answers = addresses.each_slice(ADDRESSES_AT_ONCE).flat_map do |part|
          flags = %w[--addresses --functions --inlines --demangle]
          Toolchain::Shell.run("addr2line failed", [tool, *flags, "-e", library, *part]).split(/^0x\h+\n/).drop(1)
        end
        addresses.zip(answers).to_h { |address, answer| [address, frames(answer.to_s)] }
      end

      #: (String) -> Array[source_frame]
      def self.frames(answer)
        answer.lines(chomp: true).each_slice(2).map do |name, place|
          file, line = place.to_s.match(/\A(.*):(\d+)/)&.captures
          { name: name.to_s, file: file ? File.expand_path(file) : "", line: line.to_i }
        end
      end
      private_class_method :frames
    end
  end
end
