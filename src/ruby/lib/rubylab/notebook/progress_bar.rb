# frozen_string_literal: true

require "securerandom"
require_relative "../support/progress"
require_relative "../text"

module Rubylab
  # What IRuby shows: pictures, progress, and the tables that Python makes.
  module Notebook
    # One output of the cell, which is updated in place and emptied at the end. The cell's other outputs stay.
    class ProgressBar < Support::Progress
      # @rbs @output_id: String?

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
      def finish
        DRAWING.synchronize do
          publish("") if @output_id
          @output_id = nil
        end
      end

      #: (String) -> void
      def confide(text) = $stdout.write(line(text))

      private

      #: (String, Float?) -> void
      def show(text, fraction)
        value = fraction ? %( value="#{fraction.round(3)}") : ""
        DRAWING.synchronize { publish("<progress#{value}></progress> #{Text.html(text)}") }
      end

      # IRuby has no method for an output that changes, so this sends Jupyter's message itself.
      #: (String) -> void
      def publish(html)
        kind = @output_id ? :update_display_data : :display_data
        @output_id ||= SecureRandom.hex
        content = { data: { "text/html" => html }, metadata: {}, transient: { display_id: @output_id } } #: json_object
        ::IRuby::Kernel.instance&.session&.send(:publish, kind, content)
      end
    end
  end
end
