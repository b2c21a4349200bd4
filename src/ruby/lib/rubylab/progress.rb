# frozen_string_literal: true

require_relative "clock"
require_relative "text"

module Rubylab
  # Says what a run is doing and how long is left. It is called only between rounds, so it costs no measurement.
  # This base class says nothing.
  class Progress
    #: () -> Progress
    def self.for_here
      return Notebook.new if defined?(IRuby::Kernel) && Object.const_get("IRuby::Kernel").instance

      $stderr.tty? ? Terminal.new : Log.new
    end

    #: () -> void
    def initialize
      @shown_at = -Float::INFINITY #: Float
    end

    #: (String) -> void
    def note(text) = show(text, nil)

    #: (String, Integer, Integer, Float, Float) -> void
    def round(benchmark, number, rounds, seconds_left, fraction)
      return if number > 1 && Clock.now - @shown_at < interval

      @shown_at = Clock.now
      minutes, seconds = seconds_left.ceil.divmod(60)
      left = minutes.zero? ? "#{seconds} s" : "#{minutes} min #{seconds} s"
      show("#{benchmark}: round #{number} of #{rounds}, about #{left} left", fraction)
    end

    #: () -> void
    def finish; end

    private

    #: () -> Float
    def interval = 1.0

    #: (String, Float?) -> void
    def show(text, fraction); end

    # A line now and then, for CI logs.
    class Log < Progress
      private

      #: () -> Float
      def interval = 15.0

      #: (String, Float?) -> void
      def show(text, _fraction) = $stderr.write("#{Text.printable(text)}\n")
    end

    # One line, redrawn.
    class Terminal < Progress
      #: () -> void
      def finish = $stderr.write("\r\e[K")

      private

      #: (String, Float?) -> void
      def show(text, fraction)
        bar = fraction ? "[#{("#" * (fraction * 12).floor).ljust(12)}] " : ""
        # Wrapping is off while we write, since a wrapped line cannot be redrawn.
        $stderr.write("\r\e[K\e[?7l#{bar}#{Text.printable(text).tr("\n", " ")}\e[?7h")
      end
    end

    # IRuby cannot update an output, so the cell is cleared and drawn again.
    class Notebook < Progress
      #: () -> void
      def finish = iruby.clear_output(false)

      private

      #: () -> untyped
      def iruby = Object.const_get(:IRuby)

      #: (String, Float?) -> void
      def show(text, fraction)
        iruby.clear_output(true)
        value = fraction ? %( value="#{fraction.round(3)}") : ""
        iruby.display(iruby.html("<progress#{value}></progress> #{Text.html(text)}"))
      end
    end
  end
end
