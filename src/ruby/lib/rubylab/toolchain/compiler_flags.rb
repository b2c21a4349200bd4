# frozen_string_literal: true

module Rubylab
  module Toolchain
    # Reads what each C extension of a gem was really compiled with, from the Makefiles that its build left.
    module CompilerFlags
      # These only say where files lay on the machine that built Ruby.
      PLACES = /\s(-isystem |-I|-f(debug|file)-prefix-map=)\S+/ #: Regexp

      #: (String) -> Hash[String, String]
      def self.of(gem_folder)
        Dir.glob("ext/**/Makefile", base: gem_folder).sort.filter_map do |file|
          text = File.read(File.join(gem_folder, file), encoding: Encoding::UTF_8).scrub
          variables = text.lines.filter_map { |line| line.match(/\A(\w+)\s*=(.*)/)&.captures }.to_h { [_1[0], _1[1]] }
          next if variables["TARGET"].to_s.strip.empty?

          [variables["TARGET"].to_s.strip,
           expand("$(CC) $(CPPFLAGS) $(CFLAGS)", variables).gsub(PLACES, "").split.join(" ")]
        end.to_h
      end

      #: (String, untyped, ?Integer) -> String
      def self.expand(text, variables, depth = 0)
        return "" if depth > 10

        text.gsub(/\$\(\w+\)/) { |reference| expand(variables.fetch(reference[2..-2], ""), variables, depth + 1) }
      end
      private_class_method :expand
    end
  end
end
