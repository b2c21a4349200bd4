# frozen_string_literal: true

module Rubylab
  module Toolchain
    # Reads what each C extension of a gem was really compiled with, from the Makefiles that its build left.
    module CompilerFlags
      # These only say where files lay on the machine that built Ruby.
      PLACES = /\s(-isystem |-I|-f(debug|file)-prefix-map=)\S+/ #: Regexp
      # A Makefile's variables may refer to each other in a circle.
      MAX_DEPTH = 10

      #: (String) -> Hash[String, String]
      def self.of(gem_folder)
        Dir.glob("ext/**/Makefile", base: gem_folder).sort.filter_map do |file|
          variables = variables_in(File.join(gem_folder, file))
          extension = variables["TARGET"].to_s.strip
          next if extension.empty?

          command = expand("$(CC) $(CPPFLAGS) $(CFLAGS)", variables)
          [extension, command.gsub(PLACES, "").split.join(" ")]
        end.to_h
      end

      #: (String) -> Hash[String, String]
      def self.variables_in(makefile)
        lines = File.read(makefile, encoding: Encoding::UTF_8).scrub.lines
        assignments = lines.filter_map { |line| line.match(/\A(\w+)\s*=(.*)/) }
        assignments.to_h { |match| [match[1].to_s, match[2].to_s] }
      end

      #: (String, Hash[String, String], ?Integer) -> String
      def self.expand(text, variables, depth = 0)
        return "" if depth > MAX_DEPTH

        text.gsub(/\$\(\w+\)/) { |reference| expand(variables.fetch(reference[2..-2].to_s, ""), variables, depth + 1) }
      end
      private_class_method :variables_in, :expand
    end
  end
end
