# frozen_string_literal: true

require_relative "../../errors"
require_relative "../../support/paths"
require_relative "c_binding"
require_relative "c_extension"
require_relative "c_run"
require_relative "child"

module Rubylab
  module Lesson
    # A stage of the escaper that a student wrote in C, and its comparison with the json gem in the default mode.
    class OwnStage < CRun
      HEADER = %(#include "prelude.h"\n#include "stage.h"\n)
      CHECK = File.join(Support::Paths::CELL_EXTENSION, "check_stage.rb") #: String
      # The check's last line, if it found no difference.
      AGREES = "The stage gives the json gem's bytes"
      SIGNATURE = "static char *my_stage(struct sink *sink, char *out, struct text text, int mode, bool is_ascii)"

      #: (String, Integer) -> OwnStage
      def self.check(source, seconds)
        binding = CBinding.new(source)
        raise Error, "a stage is a function that begins `#{SIGNATURE}`" unless binding.mentions?("my_stage")

        Child.launch({}) do |launch|
          extension = CExtension.new(source, HEADER, launch.ruby) unless binding.mentions?(CRun::BLANK)
          new(binding, extension, launch, [CHECK], seconds)
        end
      end

      #: () -> bool
      def correct? = success? && output.lines.last.to_s.start_with?(AGREES)

      # The check's own file and line would only distract.
      #: () -> String
      def inspect = super.gsub(/#{Regexp.escape(CHECK)}:\d+: /o, "")

      # Ruby source that defines `my_generate(strings)` in another process.
      #: () -> String
      def loader = "require #{@extension&.path.to_s.dump}"
    end
  end
end
