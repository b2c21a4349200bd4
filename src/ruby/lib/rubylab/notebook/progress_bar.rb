# frozen_string_literal: true

require_relative "../support/progress"
require_relative "../text"

module Rubylab
  # What IRuby shows: pictures, progress, and the tables that Python makes.
  module Notebook
    # IRuby cannot update an output, so the cell is cleared and drawn again.
    class ProgressBar < Support::Progress
      # Variants report from threads of their own, and a stock IRuby mixes messages that are sent at once.
      DRAWING = Mutex.new #: Thread::Mutex

      #: () -> bool
      def self.in_kernel? = !defined?(::IRuby::Kernel).nil? && !::IRuby::Kernel.instance.nil?

      # This bar inside a kernel, and otherwise the progress that suits the console.
      #: () -> Support::Progress
      def self.for_here = in_kernel? ? new : Support::Progress.for_console

      # The same, for installs and builds alone.
      #: () -> Support::Progress
      def self.for_installs = Support::Progress::LongSteps.new(for_here)

      #: () -> void
      def finish = ::IRuby.clear_output(false)

      #: (String) -> void
      def confide(text) = $stdout.write("#{Text.printable(text)}\n")

      private

      #: (String, Float?) -> void
      def show(text, fraction)
        value = fraction ? %( value="#{fraction.round(3)}") : ""
        DRAWING.synchronize do
          ::IRuby.clear_output(true)
          ::IRuby.display(::IRuby.html("<progress#{value}></progress> #{Text.html(text)}"))
        end
      end
    end
  end
end
